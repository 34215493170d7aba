<?php

declare( strict_types=1 );

namespace SeluBridge\Rest;

use SeluBridge\Abilities\RequestedTool;
use SeluBridge\Lifecycle\Upgrade;
use SeluBridge\Support\NoCache;
use SeluBridge\Support\StrayOutput;
use SeluBridge\Support\Urls;
use WP_REST_Request;

/**
 * Registers our REST routes only when a request could be for one of them, so that other routes stay fast. It also
 * keeps the answers to agents out of caches, and free of other plugins' output.
 */
final class Router {
	private const OWNERS = [
		CapabilityRoutes::class,
		CatalogRoutes::class,
		ConfigRoutes::class,
		CredentialRoutes::class,
		FileRoutes::class,
		HealthRoutes::class,
		LedgerRoutes::class,
		McpRoutes::class,
		SurfaceRoutes::class,
	];

	/** @var array<int, string> */
	private static array $unregistered = [];

	public static function begin(): void {
		self::$unregistered = self::OWNERS;
		$route              = Urls::normalized_route() ?? '';
		self::register_for( $route );
		if ( 1 === preg_match( RequestedTool::ROUTES, $route ) ) {
			NoCache::mark();
			add_filter( 'rest_pre_serve_request', StrayOutput::discard( ... ), PHP_INT_MIN );
		}
	}

	/**
	 * Covers rest_do_request(), by which any other route can call one of ours.
	 */
	public static function before_dispatch( mixed $response, mixed $_server, WP_REST_Request $request ): mixed {
		$route = strtolower( trim( $request->get_route(), '/' ) );
		self::register_for( $route );
		if ( str_starts_with( $route, 'selu-bridge/v1/config' ) ) {
			// WordPress would decode the document first, whatever its size, and refuse a byte order mark.
			$request->set_header( 'Content-Type', 'text/plain' );
		}
		return $response;
	}

	private static function register_for( string $route ): void {
		$wanted = match ( true ) {
			str_starts_with( $route, 'selu-bridge/v1/tools' ) => [ McpRoutes::class ],
			str_starts_with( $route, 'selu-bridge' ),
			in_array( $route, [ '', 'batch/v1' ], true )      => self::OWNERS,
			default                                           => [],
		};
		if ( [] !== $wanted ) {
			// Here and not on rest_api_init, which would cost every other route a query.
			Upgrade::run();
		}
		foreach ( array_intersect( self::$unregistered, $wanted ) as $index => $owner ) {
			unset( self::$unregistered[ $index ] );
			/** @var callable(): void $register */
			$register = [ $owner, 'register' ];
			$register();
		}
	}
}
