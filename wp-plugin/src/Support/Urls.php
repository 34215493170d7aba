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
	 * The page on which a call is approved, or without an id the list of waiting calls.
	 * It is not built on wp_login_url(), which shops point at a page of their own.
	 */
	public static function approval( string $call_id = '' ): string {
		return add_query_arg( array_filter( [ 'action' => 'selu_bridge_approve', 'call' => $call_id ] ), site_url( 'wp-login.php', 'login' ) );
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
