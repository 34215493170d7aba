<?php

declare( strict_types=1 );

namespace SeluBridge\Ledger;

use SeluBridge\Catalog\Capability;
use SeluBridge\Support\CalendarFile;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Locales;
use SeluBridge\Support\Mail;
use SeluBridge\Support\Readable;
use SeluBridge\Support\Throttle;
use SeluBridge\Support\Urls;
use WP_User;

/**
 * Sends the mail that a writing call has asked for. The sidecar has checked its form.
 *
 * @phpstan-type Translated non-empty-array<string, string>
 * @phpstan-type Requested array{
 *     user: string, subject: Translated, text: Translated,
 *     event: array{id: string, sequence: int, title: Translated, start: string, end: string, cancelled: bool}|null
 * }
 */
final class RequestedMail {
	private const PER_DAY = 500;
	/** So that one customer cannot use up the day's mail. */
	private const PER_CALLER = 50;

	public static function send( Capability $capability, Entry $entry ): void {
		/** @var list<Requested> $requested */
		$requested  = $entry->in_memory['mail'] ?? [];
		$recipients = new Recipients( $entry->installation );
		$recipients->remember( $entry->user_id );
		$mailed = [];
		foreach ( $requested as $mail ) {
			foreach ( array_diff_key( $recipients->named( $mail['user'] ), $mailed ) as $id => $user ) {
				$mailed[ $id ] = true;
				self::count( $capability, $entry );
				self::send_to( $user, $capability, $mail );
			}
		}
	}

	/**
	 * @throws Failure If a limit is reached. The administrator is told, once a day.
	 */
	private static function count( Capability $capability, Entry $entry ): void {
		$name   = "mail {$entry->installation}";
		$most   = (int) apply_filters( 'selu_bridge_daily_mails', self::PER_DAY, $capability->definition->id );
		$limits = [ $name => [ $most, Throttle::DAY ] ] + ( 1 === $entry->by_staff ? [] : [ "{$name} {$entry->user_id}" => [ self::PER_CALLER, Throttle::DAY ] ] );
		try {
			Throttle::count( $limits );
		} catch ( Failure $failure ) {
			Throttle::count( [ "{$name} stopped" => [ 1, Throttle::DAY ] ] );
			/* translators: 1: A capability's label, 2, 3: Numbers of emails, 4: A user's login. */
			$text = __( '“%1$s” may have %2$d emails sent in a day, and %3$d for the calls of one customer. A call by %4$s went over that. The tools still work, but further emails are left out for up to a day.', 'selu-bridge' );
			$text = sprintf( $text, $capability->definition->label, $most, self::PER_CALLER, Readable::user( $entry->user_id ) );
			Mail::send( [ (string) get_option( 'admin_email' ) ], __( 'A capability has reached its limit on emails', 'selu-bridge' ), $text );
			throw $failure;
		}
	}

	/**
	 * @param Requested $mail
	 */
	private static function send_to( WP_User $user, Capability $capability, array $mail ): void {
		$in_their_language = static fn ( array $texts ): string => (string) ( Locales::choose( $texts, get_user_locale( $user ) ) ?? reset( $texts ) );

		$is_switched = switch_to_user_locale( $user->ID );
		/* translators: 1: A capability's label, 2: The site's name. */
		$sender = sprintf( __( 'Sent by “%1$s” for %2$s', 'selu-bridge' ), $capability->definition->label, Readable::site_name() );
		if ( $is_switched ) {
			restore_previous_locale();
		}
		$subject = Readable::text( $in_their_language( $mail['subject'] ) );
		$text    = Readable::text( str_replace( "\r\n", "\n", $in_their_language( $mail['text'] ) ) ) . "\n\n-- \n" . Readable::text( $sender ) . "\n" . home_url( '/' );
		$event   = $mail['event'];
		if ( null === $event ) {
			Mail::send( [ $user->user_email ], $subject, $text );
			return;
		}
		// Hashed, so that a capability cannot replace or cancel anybody else's event.
		$event['id']    = hash( 'sha256', Urls::site_address() . " {$capability->definition->installation} {$event['id']}" );
		$event['title'] = $in_their_language( $event['title'] );
		Mail::send_with_file( $user->user_email, $subject, $text, 'event.ics', CalendarFile::of( $event, $user->user_email ) );
	}
}
