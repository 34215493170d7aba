<?php

declare( strict_types=1 );

namespace SeluBridge\Assistant;

use SeluBridge\Configuration\AssistantSettings;
use SeluBridge\Support\Failure;

/**
 * What a visitor is told at a limit or in an outage. It names no technical cause.
 */
enum Apology {
	case Outage;
	case NoAnswer;
	case Busy;
	case TooManyMessages;
	case BudgetSpent;

	/** What the model is told in place of an outage's cause. */
	public const FOR_MODEL = 'A fault on the site. Do not try it again now, and do not say that it was done.';

	/**
	 * Whether a call failed through a fault of the site or the tool, which other arguments would not mend.
	 */
	public static function is_outage( Failure $failure ): bool {
		return $failure->status >= 500 || true === ( $failure->extra['crashed'] ?? null );
	}

	public static function with_contact( string $text ): string {
		$contact = AssistantSettings::text( 'contact' );
		/* translators: %s: A shop's phone number, address or the like. */
		return '' === $contact ? $text : $text . "\n" . sprintf( __( 'You can reach us here: %s', 'selu-bridge' ), $contact );
	}

	public function text(): string {
		return self::with_contact(
			match ( $this ) {
				self::Outage          => __( 'Sorry, the assistant is not available right now. Please try again later.', 'selu-bridge' ),
				self::NoAnswer        => __( 'Sorry, the assistant could not work that out. Try putting it another way.', 'selu-bridge' ),
				self::Busy            => __( 'Sorry, many people are chatting right now. Please try again in a moment.', 'selu-bridge' ),
				self::TooManyMessages => __( 'Sorry, that is as many messages as the assistant can take from you today.', 'selu-bridge' ),
				self::BudgetSpent     => __( 'Sorry, the assistant has answered as much as it can for today.', 'selu-bridge' ),
			}
		);
	}

	/**
	 * @param string $cause Only an administrator is shown it.
	 */
	public function failure( string $cause = '' ): Failure {
		/* translators: %s: An error message. */
		$detail = '' !== $cause && current_user_can( 'manage_options' ) ? "\n" . sprintf( __( 'Only administrators see the cause: %s', 'selu-bridge' ), $cause ) : '';
		return new Failure( 'apology', $this->text() . $detail, self::Outage === $this ? 503 : 429 );
	}

	/**
	 * Any other failure on the way to an answer counts as an outage.
	 */
	public static function for_failure( Failure $failure ): Failure {
		return 'apology' === $failure->reason ? $failure : self::Outage->failure( $failure->getMessage() );
	}
}
