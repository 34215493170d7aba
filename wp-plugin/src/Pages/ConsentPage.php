<?php

declare( strict_types=1 );

namespace SeluBridge\Pages;

use SeluBridge\Accounts\Membership;
use SeluBridge\Admin\Ui\Query;
use SeluBridge\Auth\SignIn;
use SeluBridge\OAuth\AuthorizationRequest;
use SeluBridge\OAuth\RedirectUri;
use SeluBridge\Support\Failure;
use SeluBridge\Support\NoCache;
use SeluBridge\Support\Urls;

/**
 * The page on which a person allows an agent to use the tools as them.
 */
final class ConsentPage {

	public static function handle(): never {
		$packed = Query::text( 'request' );
		$here   = Urls::login_page( 'consent', [ 'request' => $packed ] );
		$nonce  = 'selu-bridge-consent-' . hash( 'sha256', $packed );
		try {
			self::require_available();
			$request = self::read( $packed );
			$user    = Membership::as_member( Frame::require_login( $here ) );
			if ( '' === Frame::posted( 'decision' ) ) {
				ConsentView::ask( $request, $user, $here, $nonce );
			}
			check_admin_referer( $nonce );
			if ( 'allow' !== Frame::posted( 'decision' ) ) {
				self::return_to_agent( $request->refuse( new Failure( 'access_denied', 'The user did not agree.', 403 ) ) );
			}
			Membership::join( $user->ID );
			self::return_to_agent( $request->allow( $user->ID ) );
		} catch ( Failure $failure ) {
			Frame::show_failure( ConsentView::failure_title(), $failure );
		}
	}

	private static function require_available(): void {
		$problem = match ( true ) {
			! SignIn::is_set( 'sign_in' ) => __( 'This site does not let you connect an agent by signing in. Its owner can switch that on.', 'selu-bridge' ),
			! SignIn::is_secure()         => SignIn::needs_https(),
			// The page could then be framed, and could not redirect.
			headers_sent()                => __( 'A plugin or theme on this site has a fault that breaks sign-in. Ask the site’s owner to run the connection test.', 'selu-bridge' ),
			default                       => null,
		};
		if ( null !== $problem ) {
			throw new Failure( 'forbidden', $problem, 403 );
		}
	}

	/**
	 * Anyone can register any address. So a faulty request returns without a click only to a program on the device of a
	 * user who is logged in. Otherwise a link to this site could lead anywhere.
	 */
	private static function read( string $packed ): AuthorizationRequest {
		$request = null;
		try {
			$request = AuthorizationRequest::unpack( $packed );
			$request->validate();
			return $request;
		} catch ( Failure $failure ) {
			if ( null !== $request && '' === RedirectUri::remote_host( $request->redirect_uri ) && Frame::is_logged_in() ) {
				self::return_to_agent( $request->refuse( $failure ) );
			}
			if ( 400 !== $failure->status ) {
				throw $failure;
			}
			ConsentView::show_faulty_request( $failure, $request?->refuse( $failure ) );
		}
	}

	/**
	 * Not wp_safe_redirect(): the address is one of the client's own.
	 */
	private static function return_to_agent( string $url ): never {
		NoCache::mark();
		wp_redirect( $url, 303 );
		exit;
	}
}
