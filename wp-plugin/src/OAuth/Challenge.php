<?php

declare( strict_types=1 );

namespace SeluBridge\OAuth;

use SeluBridge\Auth\AccessToken;
use SeluBridge\Auth\AgentRoutes;
use SeluBridge\Auth\SignIn;
use SeluBridge\Mcp\Adapter;
use SeluBridge\Support\Urls;
use WP_HTTP_Response;

/**
 * Tells a client that was refused where to sign in.
 */
final class Challenge {
	/**
	 * Runs on rest_api_init, for the routes that a token opens.
	 */
	public static function watch(): void {
		if ( ! AgentRoutes::is_requested() || ! SignIn::is_on() ) {
			return;
		}
		// Last, so that another plugin's challenge does not send our clients to its server.
		add_filter( 'rest_post_dispatch', self::add( ... ), PHP_INT_MAX );
		// For clients that run in a browser.
		add_filter( 'rest_exposed_cors_headers', static fn ( array $names ): array => array_merge( $names, [ 'WWW-Authenticate', 'Mcp-Session-Id' ] ) );
		add_filter( 'rest_allowed_cors_headers', static fn ( array $names ): array => array_merge( $names, [ 'Mcp-Protocol-Version', 'Mcp-Session-Id', 'Mcp-Method', 'Mcp-Name' ] ) );
	}

	/**
	 * The document describes the MCP address, so only that route names it.
	 */
	private static function add( mixed $response ): mixed {
		if ( ! $response instanceof WP_HTTP_Response || 401 !== $response->get_status() ) {
			return $response;
		}
		$parts = [
			...( AccessToken::was_received() ? [ 'error="invalid_token"' ] : [] ),
			...( Adapter::ROUTE === Urls::normalized_route() ? [ 'resource_metadata="' . Addresses::resource_metadata()[0] . '"' ] : [] ),
			'scope="' . Metadata::SCOPE . '"',
		];
		$response->header( 'WWW-Authenticate', 'Bearer ' . implode( ', ', $parts ) );
		return $response;
	}
}
