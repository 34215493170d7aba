<?php

declare( strict_types=1 );

namespace SeluBridge\Pages;

use SeluBridge\Accounts\CodeLogin;
use SeluBridge\Admin\Ui\Query;
use SeluBridge\Auth\SignIn;
use SeluBridge\Support\Failure;

/**
 * The page on which a customer signs in with a mailed code. Its first step asks for the address, its second for the code.
 */
final class SignInPage {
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
			if ( 'send' === $task ) {
				CodeLogin::send( Frame::posted( 'email' ), Frame::posted( 'name' ), $view->code_url() );
				Frame::redirect( $view->code_url() );
			}
			CodeLogin::verify( Frame::posted( 'code' ) );
			Frame::redirect( $view->return_to );
		} catch ( Failure $failure ) {
			status_header( $failure->status );
			return $failure->getMessage();
		}
	}

	private static function show( SignInView $view, string $error ): never {
		$code      = CodeLogin::code();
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
}
