<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Settings;

use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Labels;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Auth\Staff;
use SeluBridge\Configuration\StaffRoles;

/**
 * The form that chooses which roles are staff.
 */
final class StaffForm {
	public static function perform( Form $form ): void {
		$form->commit( self::snapshot( ... ), static fn () => StaffRoles::choose( array_values( $form->texts( 'staff_roles' ) ) ) );
		Notice::store( 'success', __( 'Staff saved. Give people their role under Users. Then open each screen that they need, and switch it on for them.', 'selu-bridge' ) );
	}

	public static function render( ?Form $sent ): void {
		$chosen = StaffRoles::chosen();
		// A role that is staff already stays in the list, so that it can be unticked.
		$hidden  = [ ...StaffRoles::managing(), ...array_diff( StaffRoles::open_to_strangers(), $chosen ) ];
		$options = [ Staff::ROLE => __( 'Staff (a role that can do nothing else on this site)', 'selu-bridge' ) ] + Fields::roles();
		$open    = array_intersect( $chosen, StaffRoles::open_to_strangers() );
		printf( '<h2 id="selu-bridge-staff">%s</h2>', esc_html__( 'Staff', 'selu-bridge' ) );
		Text::paragraph( __( 'Staff use the screens that capabilities add, approve other people’s calls, and get the emails for staff. Administrators are staff already.', 'selu-bridge' ) );
		if ( [] !== $open ) {
			/* translators: %s: A list of roles. */
			Notice::inline( 'error', sprintf( __( 'Anyone who signs up may become staff, through this role: %s. Untick it.', 'selu-bridge' ), Labels::roles( $open ) ) );
		}
		Form::open( 'staff', shown: self::snapshot() );
		echo '<table class="form-table" role="presentation">';
		Fields::choices(
			__( 'Roles that are staff', 'selu-bridge' ),
			__( 'Roles that people get by signing up are not offered. A role that you untick keeps its tools until you change them under Tools.', 'selu-bridge' ),
			'staff_roles[]',
			array_diff_key( $options, array_flip( $hidden ) ),
			array_values( self::snapshot()->form( $sent )->texts( 'staff_roles' ) )
		);
		echo '</table>';
		Form::close( __( 'Save staff', 'selu-bridge' ) );
	}

	private static function snapshot(): Snapshot {
		return ( new Snapshot() )->field( 'staff_roles', StaffRoles::chosen(), __( 'Roles that are staff', 'selu-bridge' ), Labels::roles( StaffRoles::chosen() ) );
	}
}
