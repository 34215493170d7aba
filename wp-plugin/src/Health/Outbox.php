<?php

declare( strict_types=1 );

namespace SeluBridge\Health;

use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Lock;
use SeluBridge\Support\Mail;
use SeluBridge\Support\Options;

/**
 * The health check's mails to the owner. Each is stored along with the change that it reports, and stays until the
 * site's mailer takes it.
 *
 * @phpstan-type Message array{subject: string, text: string}
 */
final class Outbox {
	/** Older ones are dropped, in case the mailer never works. */
	private const MAX_MAILS = 6;
	private const MAX_CHARACTERS = 1000;

	/**
	 * @param array<array-key, mixed> $health What is stored.
	 * @return array<array-key, mixed> The same, with a mail about the finding.
	 */
	public static function add( array $health, Finding $finding ): array {
		$mail           = [ 'subject' => "Selu Bridge: {$finding->label}", 'text' => mb_substr( $finding->advice, 0, self::MAX_CHARACTERS ) ];
		$health['mail'] = array_slice( [ ...self::waiting( $health ), $mail ], -self::MAX_MAILS );
		return $health;
	}

	/**
	 * Sends them in order, unless another worker is doing that.
	 */
	public static function send(): void {
		if ( [] !== self::waiting( Options::get( Options::HEALTH ) ) ) {
			Failure::caught( static fn (): mixed => Lock::hold( 'outbox', self::send_waiting( ... ), 0 ) );
		}
	}

	public static function problem(): ?Finding {
		$advice = __( 'The site’s mailer has refused a mail to the administration address. It is tried again at each check. Check how this site sends mail.', 'selu-bridge' );
		return array_key_exists( 'mail_refused', Options::get( Options::HEALTH ) ) ? Finding::recommended( __( 'A warning could not be mailed', 'selu-bridge' ), $advice ) : null;
	}

	private static function send_waiting(): void {
		Options::refresh();
		while ( null !== ( $mail = self::waiting( Options::get( Options::HEALTH ) )[0] ?? null ) ) {
			if ( ! Mail::send( [ (string) get_option( 'admin_email' ) ], $mail['subject'], $mail['text'], AdminPage::Overview->url() ) ) {
				Options::change( Options::HEALTH, static fn ( array $health ): array => $health + [ 'mail_refused' => true ] );
				return;
			}
			Options::change( Options::HEALTH, static fn ( array $health ): array => [ 'mail' => array_slice( self::waiting( $health ), 1 ) ] + array_diff_key( $health, [ 'mail_refused' => true ] ) );
		}
	}

	/**
	 * @param array<array-key, mixed> $health
	 * @return list<Message>
	 */
	private static function waiting( array $health ): array {
		/** @var list<Message> */
		return $health['mail'] ?? [];
	}
}
