<?php

declare( strict_types=1 );

namespace SeluBridge\Accounts;

use SeluBridge\Auth\SignIn;
use SeluBridge\Support\Base64Url;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Mail;
use SeluBridge\Support\PastedText;
use SeluBridge\Support\Readable;
use SeluBridge\Support\Record;
use SeluBridge\Support\Throttle;
use SensitiveParameter;
use WP_Error;
use WP_User;

/**
 * A code that is mailed to prove that an address is someone's own. It works only with a secret that stays with whoever
 * asked for it.
 *
 * Every address gets a mail, a record and the same answers, so that only the mail's reader learns whether it has an
 * account.
 *
 * @phpstan-type Stored array{email: string, name: string, code: string, guesses: int}
 */
final class MailCode {
	public const SECONDS         = 600;
	public const MAX_NAME_LENGTH = 80;

	private const MAX_EMAIL_LENGTH = 100;
	private const GUESSES          = 5;

	private readonly Record $record;

	public function __construct( #[SensitiveParameter] public readonly string $secret ) {
		$this->record = new Record( 'mail-code', $secret );
	}

	/**
	 * @param string $name For the account, if it is new. May be empty.
	 * @throws Failure If a value is invalid, a limit is reached, or the site cannot send mail.
	 */
	public static function send( string $email, string $name ): self {
		$email = strtolower( PastedText::trim( $email ) );
		$name  = PastedText::trim( (string) preg_replace( '/[\s\p{Cc}]+/u', ' ', $name ) );
		if ( strlen( $email ) > self::MAX_EMAIL_LENGTH || false === is_email( $email ) || sanitize_email( $email ) !== $email ) {
			throw Failure::invalid( __( 'That is not an email address. Enter one like name@example.com.', 'selu-bridge' ) );
		}
		if ( mb_strlen( $name ) > self::MAX_NAME_LENGTH ) {
			/* translators: %d: A number of characters. */
			throw Failure::invalid( sprintf( __( 'The name can have at most %d characters.', 'selu-bridge' ), self::MAX_NAME_LENGTH ) );
		}
		// What follows a plus sign leads to the same mailbox.
		$mailbox = (string) preg_replace( '/\+[^@]*/', '', $email );
		Throttle::count(
			[
				"mail to {$mailbox} each day"  => [ 10, Throttle::DAY ],
				"mail to {$mailbox} each hour" => [ 5, Throttle::HOUR ],
				'mail from ' . Throttle::sender()   => [ 20, Throttle::HOUR ],
				'mail'                              => [ 500, Throttle::HOUR ],
			]
		);
		$sent   = new self( Base64Url::random() );
		$digits = self::digits();
		$digits = Membership::may_use_code( $email ) ? $digits : null;
		$stored = [ 'email' => $email, 'name' => $name, 'code' => $sent->hash( $digits ?? Base64Url::random() ), 'guesses' => 0 ];
		( new Record( 'mail-code', $sent->secret, self::owner( $email ) ) )->put( $stored, self::SECONDS );
		return self::mail( $email, $digits ) ? $sent : throw new Failure( 'unavailable', __( 'This site could not send the email. Try again later, or tell its owner.', 'selu-bridge' ), 503 );
	}

	/**
	 * @return array{email: string, name: string}|null What it was asked for with, or null if it no longer works.
	 */
	public function recipient(): ?array {
		$stored = $this->stored();
		return null === $stored ? null : [ 'email' => $stored['email'], 'name' => $stored['name'] ];
	}

	/**
	 * @throws Failure If the code is wrong or no longer works.
	 */
	public function redeem( #[SensitiveParameter] string $typed ): WP_User {
		$digits = (string) preg_replace( '/\D/', '', $typed );
		if ( strlen( $digits ) < 6 ) {
			throw Failure::invalid( __( 'That is not the whole code. Copy it from the email.', 'selu-bridge' ) );
		}
		$stored = $this->record->locked( fn (): array => $this->guess( $digits ) );
		return Membership::account( $stored['email'], $stored['name'] );
	}

	public function cancel(): void {
		$this->record->delete();
	}

	/**
	 * @return list<array<array-key, mixed>> The address and the name in each of its codes.
	 */
	public static function export( string $email ): array {
		$records = SignIn::has_tables() ? Record::owned_by( self::owner( strtolower( $email ) ) ) : [];
		return array_map( static fn ( array $stored ): array => array_intersect_key( $stored, [ 'email' => true, 'name' => true ] ), $records );
	}

	/**
	 * @return int How many codes the address had.
	 */
	public static function erase( string $email ): int {
		return SignIn::has_tables() ? Record::delete_owned( self::owner( strtolower( $email ) ) ) : 0;
	}

	/**
	 * After the site's first 100 codes of a day they are longer, so that guessing at many accounts does not pay.
	 */
	private static function digits(): string {
		$is_busy = Failure::caught( static fn () => Throttle::count( [ 'short code' => [ 100, Throttle::DAY ] ] ) ) instanceof WP_Error;
		return $is_busy ? sprintf( '%09d', random_int( 0, 999_999_999 ) ) : sprintf( '%06d', random_int( 0, 999_999 ) );
	}

	/**
	 * @return Stored
	 */
	private function guess( #[SensitiveParameter] string $digits ): array {
		$stored = $this->stored() ?? throw Failure::invalid( __( 'That code no longer works. Ask for a new one.', 'selu-bridge' ) );
		if ( hash_equals( $stored['code'], $this->hash( $digits ) ) ) {
			$this->cancel();
			return $stored;
		}
		$left = self::GUESSES - ++$stored['guesses'];
		if ( 0 === $left ) {
			$this->cancel();
			throw Failure::invalid( __( 'That code was wrong too. Ask for a new one.', 'selu-bridge' ) );
		}
		$this->record->update( $stored );
		/* translators: %d: A number of attempts. */
		throw Failure::invalid( sprintf( _n( 'That code is wrong. You have %d more try.', 'That code is wrong. You have %d more tries.', $left, 'selu-bridge' ), $left ) );
	}

	/**
	 * @return Stored|null
	 */
	private function stored(): ?array {
		/** @var Stored|null */
		return $this->record->get();
	}

	private function hash( #[SensitiveParameter] string $digits ): string {
		return hash_hmac( 'sha256', $digits, $this->secret );
	}

	private static function owner( string $email ): string {
		return wp_hash( "address {$email}" );
	}

	/**
	 * The mail has nothing that the sender typed, so it cannot carry a stranger's message.
	 */
	private static function mail( string $email, #[SensitiveParameter] ?string $digits ): bool {
		$site   = Readable::site_name();
		$ignore = __( 'If you did not ask for this, you can ignore this email.', 'selu-bridge' );
		if ( null === $digits ) {
			/* translators: %s: The site's name. */
			$asked  = sprintf( __( 'Someone asked for a code to sign in to %s with this address.', 'selu-bridge' ), $site );
			$reason = false === email_exists( $email )
				? __( 'It has no account there, and cannot get one this way.', 'selu-bridge' )
				: __( 'Your account cannot be opened with a code. Go back, and choose “Log in with a password”.', 'selu-bridge' );
			return Mail::send( [ $email ], __( 'About your sign-in', 'selu-bridge' ), "{$asked} {$reason}", $ignore );
		}
		return Mail::send(
			[ $email ],
			__( 'Your sign-in code', 'selu-bridge' ),
			/* translators: %s: The site's name. */
			sprintf( __( 'Your code for signing in to %s:', 'selu-bridge' ), $site ),
			$digits,
			__( 'It works once, for 10 minutes. Type it only on the page where you asked for it. Do not give it to anyone, not even to your agent.', 'selu-bridge' ),
			$ignore
		);
	}
}
