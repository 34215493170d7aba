<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\SignIn;

use SeluBridge\Accounts\Customers;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Labels;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Auth\SignIn;
use SeluBridge\Configuration\Preferences;

/**
 * The form with the switches for sign-in and sign-up, and the role of new accounts.
 */
final class SwitchesForm {

	public static function save( Form $form ): void {
		$values = [ 'sign_in' => $form->has( 'sign_in' ), 'sign_up' => $form->has( 'sign_up' ), 'sign_up_role' => $form->text( 'sign_up_role' ) ];
		$form->commit( self::snapshot( ... ), static fn () => Preferences::change( $values ) );
		Notice::store( 'success', __( 'Settings saved.', 'selu-bridge' ) );
	}

	public static function render( ?Form $sent ): void {
		$form = self::snapshot()->form( $sent );
		Form::open( 'switches', shown: self::snapshot() );
		echo '<table class="form-table" role="presentation">';
		foreach ( self::switches() as $name => [ $label, $text, $help ] ) {
			Fields::choices( $label, $help, "{$name}[]", [ '1' => $text ], array_values( $form->texts( $name ) ) );
		}
		$roles = array_intersect_key( Fields::roles(), array_flip( Customers::roles() ) );
		Fields::select( self::role_label(), __( 'Only roles without privileges are offered.', 'selu-bridge' ), 'sign_up_role', $roles, $form->text( 'sign_up_role' ) );
		echo '</table>';
		Form::close( __( 'Save settings', 'selu-bridge' ) );
	}

	private static function snapshot(): Snapshot {
		$snapshot = new Snapshot();
		foreach ( self::switches() as $name => [ , $text ] ) {
			$snapshot->field( $name, SignIn::is_set( $name ) ? [ '1' ] : [], $text, Labels::yes_or_no( SignIn::is_set( $name ) ) );
		}
		$role = Customers::chosen_role();
		return $snapshot->field( 'sign_up_role', $role, self::role_label(), Fields::roles()[ $role ] ?? $role );
	}

	private static function role_label(): string {
		return __( 'Role of new accounts', 'selu-bridge' );
	}

	/**
	 * @return array<'sign_in'|'sign_up', array{string, string, string}> The label, text and help of each.
	 */
	private static function switches(): array {
		return [
			'sign_in' => [
				__( 'Sign-in', 'selu-bridge' ),
				__( 'Let people connect their own agents', 'selu-bridge' ),
				__( 'Customers sign in with a code by email, and staff with their password. While this is off, no connected agent works.', 'selu-bridge' ),
			],
			'sign_up' => [
				__( 'New customers', 'selu-bridge' ),
				__( 'Make an account for anyone who signs in with a new email address', 'selu-bridge' ),
				__( 'Anyone can then use the tools that are released for the role below.', 'selu-bridge' ),
			],
		];
	}
}
