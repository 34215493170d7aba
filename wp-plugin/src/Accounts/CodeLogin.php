<?php

declare( strict_types=1 );

namespace SeluBridge\Accounts;

use SeluBridge\Support\Cookie;
use SeluBridge\Support\Failure;
use SensitiveParameter;
use WP_Error;

/**
 * Logs a browser in with a mailed code. A cookie holds the code's secret between the two steps.
 */
final class CodeLogin {
	/** Hosts that drop unknown cookies keep those with this prefix. */
	private const COOKIE = 'wordpress_selu_bridge_code';

	/**
	 * @param string $url Where the code will be sent to be checked.
	 */
	public static function send( string $email, string $name, string $url ): void {
		$sent = MailCode::send( $email, $name );
		self::code()?->cancel();
		Cookie::set( self::COOKIE, $sent->secret, $url );
	}

	/**
	 * The code that this browser has asked for.
	 */
	public static function code(): ?MailCode {
		$secret = Cookie::get( self::COOKIE );
		return null === $secret ? null : new MailCode( $secret );
	}

	/**
	 * Logs in through wp_signon(), so that plugins which block an account or ask for a second factor have their say.
	 */
	public static function verify( #[SensitiveParameter] string $typed ): void {
		$user = ( self::code() ?? new MailCode( '' ) )->redeem( $typed );
		// Just before WordPress would check a password.
		add_filter( 'authenticate', static fn ( mixed $earlier ): mixed => $earlier instanceof WP_Error ? $earlier : apply_filters( 'wp_authenticate_user', $user, '' ), 19 );
		$outcome = wp_signon( [ 'user_login' => wp_slash( $user->user_login ), 'user_password' => '' ] );
		if ( $outcome instanceof WP_Error ) {
			throw new Failure( 'forbidden', html_entity_decode( wp_strip_all_tags( $outcome->get_error_message() ) ), 403 );
		}
	}
}
