<?php

declare( strict_types=1 );

namespace SeluBridge\Health;

use SeluBridge\Accounts\Customers;
use SeluBridge\Auth\SignIn;
use SeluBridge\Support\Urls;

/**
 * Checks what sign-in needs from the site itself. Discovery checks it from outside.
 */
final class SignInChecks {
	/**
	 * @return list<Finding> The problems, with the worst first. None while sign-in is switched off.
	 */
	public static function problems(): array {
		return SignIn::is_set( 'sign_in' ) ? array_values( array_filter( [ self::https(), self::role(), self::proxy(), self::outside_requests() ] ) ) : [];
	}

	public static function summary(): Finding {
		return self::problems()[0] ?? Finding::good( __( 'Customer sign-in is on', 'selu-bridge' ), __( 'The connection test on its screen checks it from outside.', 'selu-bridge' ) );
	}

	private static function https(): ?Finding {
		$behind_proxy = __( 'If a proxy or CDN provides HTTPS, WordPress must know of it too: ask your host to set that up.', 'selu-bridge' );
		return SignIn::is_secure() ? null : Finding::critical( __( 'Nobody can sign in without HTTPS', 'selu-bridge' ), SignIn::needs_https() . " {$behind_proxy}" );
	}

	private static function role(): ?Finding {
		return SignIn::is_set( 'sign_up' ) && ! Customers::may_sign_up()
			? Finding::critical( __( 'New customers get no account', 'selu-bridge' ), __( 'Their role has been removed, or has been given privileges. Choose another under Selu Bridge → Customer sign-in.', 'selu-bridge' ) )
			: null;
	}

	private static function proxy(): ?Finding {
		$forwarded = wp_parse_list( sanitize_text_field( wp_unslash( $_SERVER['HTTP_X_FORWARDED_FOR'] ?? '' ) ) );
		return [] === $forwarded || in_array( sanitize_text_field( wp_unslash( $_SERVER['REMOTE_ADDR'] ?? '' ) ), $forwarded, true )
			? null
			: Finding::recommended(
				__( 'WordPress sees a proxy’s address in place of each visitor’s', 'selu-bridge' ),
				__( 'All visitors then share one limit of 20 sign-in codes an hour. Ask your host to have the web server restore the visitor’s IP address.', 'selu-bridge' )
			);
	}

	private static function outside_requests(): ?Finding {
		$is_blocked = defined( 'WP_HTTP_BLOCK_EXTERNAL' ) && wp_validate_boolean( constant( 'WP_HTTP_BLOCK_EXTERNAL' ) );
		return ( $is_blocked || ! extension_loaded( 'curl' ) ) && ! Urls::is_loopback( home_url() )
			? Finding::recommended(
				__( 'This site cannot read what an agent publishes about itself', 'selu-bridge' ),
				__( 'The common agents can still connect, but some others cannot. For those, PHP needs the extension cURL, and WP_HTTP_BLOCK_EXTERNAL must be off or allow their hosts.', 'selu-bridge' )
			)
			: null;
	}
}
