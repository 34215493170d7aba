<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Overview;

use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Sidecar\SiteIdentity;
use SeluBridge\Support\Failure;

/**
 * Asks whether a site at a new address has moved or is a copy.
 */
final class NewAddressForm {

	public static function ask( string $former ): void {
		$options = [ 'copy' => __( 'It is a copy, such as a staging site. It starts with no stored data of its own, and never touches the original’s.', 'selu-bridge' ) ];
		if ( Connection::may_change() ) {
			$options['moved'] = __( 'It has moved, and the old address is no longer in use. It keeps its stored data.', 'selu-bridge' );
			if ( null !== SiteIdentity::earlier_id() ) {
				$options['back'] = __( 'A copy has been put back in place of the site that was here. It gets that site’s stored data.', 'selu-bridge' );
			}
		}
		/* translators: 1: A web address, 2: Another one. */
		Notice::inline( 'warning', sprintf( __( 'This site was at %1$s and is now at %2$s. No tool runs until you say why.', 'selu-bridge' ), $former, SiteIdentity::address() ) );
		Form::open( 'address' );
		echo '<table class="form-table" role="presentation">';
		Fields::choices( __( 'What happened?', 'selu-bridge' ), Connection::may_change() ? '' : self::only_for_network(), 'answer', $options, [] );
		echo '</table>';
		Form::close( __( 'Continue', 'selu-bridge' ) );
	}

	public static function answer( Form $form ): void {
		// Someone else may have answered meanwhile.
		if ( null === SiteIdentity::former_address() ) {
			return;
		}
		$answer = $form->text( 'answer' );
		match ( true ) {
			'' === $answer              => throw Failure::invalid( __( 'Choose one of the answers.', 'selu-bridge' ) ),
			'copy' === $answer          => SiteIdentity::use_id( wp_generate_uuid4() ),
			! Connection::may_change() => throw Failure::invalid( self::only_for_network() ),
			'moved' === $answer         => SiteIdentity::confirm_move(),
			default                     => SiteIdentity::use_id( SiteIdentity::earlier_id() ?? throw $form->incomplete() ),
		};
		Notice::store( 'success', __( 'The tools run again.', 'selu-bridge' ) );
	}

	/**
	 * Only a network administrator may keep data, or a cloned site could claim the original's.
	 */
	private static function only_for_network(): string {
		return __( 'Only a network administrator may let a site keep its stored data at a new address.', 'selu-bridge' );
	}
}
