<?php

declare( strict_types=1 );

namespace SeluBridge;

use WP;
use WP_REST_Request;

/**
 * Registers our REST routes when a request could be for them, so that no other route pays for it.
 */
final class Routing {
	private const OWNERS = [
		Admin\Routes::class,
		Admin\Surface::class,
		Agents\Routes::class,
		Agents\ConnectionTest::class,
		Credentials\Routes::class,
		Files\Routes::class,
		Health\SiteHealth::class,
		Ledger\Routes::class,
		Mcp\Guidance::class,
		Mcp\ToolRoutes::class,
		Packages\Routes::class,
		Tools\Advice::class,
	];

	/** @var array<int, string> */
	private static array $unregistered = [];

	public static function begin(): void {
		self::$unregistered = self::OWNERS;
		self::register_for( self::served() ?? '' );
	}

	/**
	 * Any route's code can make a request of its own.
	 */
	public static function before_dispatch( mixed $response, mixed $_server, WP_REST_Request $request ): mixed {
		self::register_for( strtolower( trim( $request->get_route(), '/' ) ) );
		return $response;
	}

	/**
	 * The route in this request's address, in lower case and without slashes around it.
	 */
	public static function served(): ?string {
		/** @var WP|null $wp */
		$wp    = $GLOBALS['wp'] ?? null;
		$route = $wp?->query_vars['rest_route'] ?? null;
		return is_string( $route ) ? strtolower( trim( $route, '/' ) ) : null;
	}

	private static function register_for( string $route ): void {
		$wanted = match ( true ) {
			str_starts_with( $route, 'selu-bridge/v1/tools' ) => [ Mcp\ToolRoutes::class ],
			str_starts_with( $route, 'selu-bridge' ),
			in_array( $route, [ '', 'batch/v1' ], true )      => self::OWNERS,
			default                                           => [],
		};
		foreach ( array_intersect( self::$unregistered, $wanted ) as $index => $owner ) {
			unset( self::$unregistered[ $index ] );
			/** @var callable(): void $register */
			$register = [ $owner, 'register' ];
			$register();
		}
	}
}
