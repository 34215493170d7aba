<?php

declare( strict_types=1 );

namespace SeluBridge\Pages;

use SeluBridge\Accounts\MailCode;
use SeluBridge\Admin\Ui\Query;
use SeluBridge\Auth\SignIn;
use SeluBridge\Support\Failure;
use WP_Error;

/**
 * The page on which a customer signs in with a mailed code. Its first step asks for the address, its second for the code.
 */
final class SignInPage {
	/** Holds the code's secret. Hosts that drop unknown cookies keep those with this prefix. */
	private const COOKIE = 'wordpress_selu_bridge_code';

	public static function handle(): never {
		$return_to = wp_validate_redirect( Query::text( 'redirect_to' ) );
		$return_to = '' === $return_to ? OwnAgents::url() : $return_to;
		if ( Frame::is_logged_in() ) {
			Frame::redirect( $return_to );
		}
		if ( ! SignIn::is_on() ) {
			Frame::redirect( wp_login_url( $return_to ) );
		}
		$view = new SignInView( $return_to );
		try {
			self::show( $view, self::perform( $view ) );
		} catch ( Failure $failure ) {
			Frame::show_failure( __( 'Sign in', 'selu-bridge' ), $failure );
		}
	}

	/**
	 * @return string What was wrong with the submitted form. Empty if there was none.
	 */
	private static function perform( SignInView $view ): string {
		$task = Frame::posted( 'task' );
		if ( '' === $task ) {
			return '';
		}
		try {
			// A nonce would not help: all visitors have the same one.
			if ( ! in_array( sanitize_key( $_SERVER['HTTP_SEC_FETCH_SITE'] ?? '' ), [ '', 'same-origin', 'none' ], true ) ) {
				throw new Failure( 'forbidden', __( 'That form came from another website, so nothing was done.', 'selu-bridge' ), 403 );
			}
			'send' === $task ? self::send( $view ) : self::verify( $view );
		} catch ( Failure $failure ) {
			status_header( $failure->status );
			return $failure->getMessage();
		}
	}

	private static function show( SignInView $view, string $error ): never {
		$code      = self::code();
		$recipient = $code?->recipient();
		if ( 'code' !== Query::text( 'step' ) ) {
			$view->ask_for_address( 'send' === Frame::posted( 'task' ) ? [ 'email' => Frame::posted( 'email' ), 'name' => Frame::posted( 'name' ) ] : $recipient, $error );
		}
		if ( null !== $recipient ) {
			$view->ask_for_code( $recipient['email'], $error );
		}
		$view->ask_for_address( null, match ( true ) {
			null === $code => __( 'Signing in needs a cookie, which this browser does not have. Allow cookies for this site, and ask for a new code.', 'selu-bridge' ),
			'' === $error  => __( 'That code no longer works. Ask for a new one.', 'selu-bridge' ),
			default        => $error,
		} );
	}

	private static function send( SignInView $view ): never {
		$sent = MailCode::send( Frame::posted( 'email' ), Frame::posted( 'name' ) );
		self::code()?->cancel();
		$next = $view->code_url();
		setcookie( self::COOKIE, $sent->secret, [ 'path' => (string) wp_parse_url( $next, PHP_URL_PATH ), 'secure' => str_starts_with( $next, 'https:' ), 'httponly' => true, 'samesite' => 'Lax' ] );
		Frame::redirect( $next );
	}

	/**
	 * Logs in through wp_signon(), so that plugins which block an account or ask for a second factor have their say.
	 */
	private static function verify( SignInView $view ): never {
		$user = ( self::code() ?? new MailCode( '' ) )->redeem( Frame::posted( 'code' ) );
		// Just before WordPress would check a password.
		add_filter( 'authenticate', static fn ( mixed $earlier ): mixed => $earlier instanceof WP_Error ? $earlier : apply_filters( 'wp_authenticate_user', $user, '' ), 19 );
		$outcome = wp_signon( [ 'user_login' => wp_slash( $user->user_login ), 'user_password' => '' ] );
		if ( $outcome instanceof WP_Error ) {
			throw new Failure( 'forbidden', html_entity_decode( wp_strip_all_tags( $outcome->get_error_message() ) ), 403 );
		}
		Frame::redirect( $view->return_to );
	}

	/**
	 * The code that this browser has asked for.
	 */
	private static function code(): ?MailCode {
		return is_string( $_COOKIE[ self::COOKIE ] ?? null ) ? new MailCode( sanitize_text_field( wp_unslash( $_COOKIE[ self::COOKIE ] ) ) ) : null;
	}
}
