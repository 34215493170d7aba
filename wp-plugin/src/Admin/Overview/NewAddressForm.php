<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Overview;

use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Sidecar\NewAddress;
use SeluBridge\Sidecar\SiteIdentity;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Urls;

/**
 * Asks whether a site at a new address has moved or is a copy.
 */
final class NewAddressForm {

	public static function ask( string $former ): void {
		$answers = NewAddress::answers( $former );
		$options = Connection::may_change() ? $answers : [ 'copy' => $answers['copy'] ];
		/* translators: 1: A web address, 2: Another one. */
		Notice::inline( 'warning', sprintf( __( 'This site was at %1$s and is now at %2$s. No tool runs until you say why.', 'selu-bridge' ), $former, Urls::site_address() ) );
		Text::paragraph( __( 'Your answer decides which stored data, such as bookings, the tools work with. No answer deletes any.', 'selu-bridge' ) );
		Form::open( 'address', shown: self::snapshot() );
		echo '<table class="form-table" role="presentation">';
		Fields::choices( __( 'What happened?', 'selu-bridge' ), Connection::may_change() ? '' : self::only_for_network(), 'answer', $options, [] );
		echo '</table>';
		Form::close( __( 'Continue', 'selu-bridge' ) );
	}

	public static function answer( Form $form ): void {
		$outcome = $form->commit( self::snapshot( ... ), static fn (): ?string => self::apply( $form ) );
		$earlier = SiteIdentity::earlier_id();
		if ( null !== $outcome && null !== $earlier ) {
			/* translators: %s: A site ID. */
			$remedy = __( 'The data that this site had here before is not in use. To get it back, enter the site ID %s under Settings.', 'selu-bridge' );
			Notice::store( 'warning', "{$outcome} " . sprintf( $remedy, $earlier ) );
		} elseif ( null !== $outcome ) {
			Notice::store( 'success', $outcome );
		}
	}

	/**
	 * @return string|null Which data the site has now. Null if there was no question.
	 */
	private static function apply( Form $form ): ?string {
		$former = SiteIdentity::former_address();
		if ( null === $former ) {
			return null;
		}
		$answer = $form->text( 'answer' );
		return in_array( $answer, [ '', 'copy' ], true ) || Connection::may_change() ? NewAddress::apply( $answer, $former ) : throw Failure::invalid( self::only_for_network() );
	}

	private static function snapshot(): Snapshot {
		$state = [ SiteIdentity::stored_id(), SiteIdentity::former_address(), Urls::site_address() ];
		/* translators: %s: A site ID. */
		$sentence = __( 'Someone else has answered, or the address has changed again. The site ID is %s.', 'selu-bridge' );
		return ( new Snapshot() )->fact( 'address', $state, sprintf( $sentence, SiteIdentity::stored_id() ) );
	}

	/**
	 * Only a network administrator may keep data, or a cloned site could claim the original's.
	 */
	private static function only_for_network(): string {
		return __( 'Only a network administrator may let a site keep its stored data at a new address.', 'selu-bridge' );
	}
}
