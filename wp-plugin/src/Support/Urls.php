<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

use WP;

/**
 * The plugin's addresses outside wp-admin, and the REST route that this request's address names.
 */
final class Urls {
	public const REST_NAMESPACE = 'selu-bridge/v1';

	/**
	 * The site's address without its scheme, so that switching to HTTPS does not count as a move.
	 */
	public static function site_address(): string {
		$home = (string) apply_filters( 'selu_bridge_site_address', get_option( 'home' ) );
		return strtolower( untrailingslashit( (string) preg_replace( '~^https?://~i', '', $home ) ) );
	}

	/**
	 * One of our pages in wp-login.php. It is not built on wp_login_url(), which shops point at a page of their own.
	 *
	 * @param array<string, string> $query Empty values are left out.
	 */
	public static function login_page( string $name, array $query = [] ): string {
		return add_query_arg( array_map( rawurlencode( ... ), array_filter( [ 'action' => "selu_bridge_{$name}" ] + $query ) ), site_url( 'wp-login.php', 'login' ) );
	}

	/**
	 * The page on which a call is approved, or without an id the list of waiting calls.
	 */
	public static function approval( string $call_id = '' ): string {
		return self::login_page( 'approve', [ 'call' => $call_id ] );
	}

	/**
	 * Whether it is an HTTP address that a path can be added to: one without a login, a query or a fragment.
	 */
	public static function is_base_url( string $url ): bool {
		return 1 === preg_match( '~^https?://[^\s/?#@]+(/[^\s?#]*)?$~iD', $url );
	}

	public static function is_loopback( string $url ): bool {
		return 1 === preg_match( '/^(localhost|127(\.\d{1,3}){3}|\[::1\])$/iD', (string) wp_parse_url( $url, PHP_URL_HOST ) );
	}

	public static function file( string $id ): string {
		return rest_url( self::REST_NAMESPACE . '/files/' . rawurlencode( $id ) );
	}

	/**
	 * The requested REST route, exactly as it was written. Null if this is no REST request.
	 */
	public static function exact_route(): ?string {
		/** @var WP|null $wp */
		$wp    = $GLOBALS['wp'] ?? null;
		$route = $wp?->query_vars['rest_route'] ?? null;
		return is_string( $route ) ? $route : null;
	}

	/**
	 * The same in lower case, without slashes around it.
	 */
	public static function normalized_route(): ?string {
		$route = self::exact_route();
		return null === $route ? null : strtolower( trim( $route, '/' ) );
	}
}
