<?php

declare( strict_types=1 );

namespace SeluBridge\Rest;

use SeluBridge\Health\Checks;
use SeluBridge\Health\ConnectionTest;
use SeluBridge\Health\Hosting;
use SeluBridge\Health\SiteHealth;
use WP_REST_Request;

/**
 * The routes that run the site's checks, for `selu-bridge doctor`, Site Health and the connection test.
 */
final class HealthRoutes {
	public static function register(): void {
		Route::for_administrators( 'GET', '/health', static fn (): array => [ ...Hosting::stray_output(), ...Checks::all() ] );
		Route::add( 'GET', SiteHealth::SIDECAR_ROUTE, SiteHealth::test_sidecar( ... ), [], [ 'permission_callback' => static fn (): bool => current_user_can( 'view_site_health_checks' ) ] );

		$test = static fn ( WP_REST_Request $request ): array => ConnectionTest::findings( Route::body( $request ) );
		$seen = [
			'login_status' => [ 'type' => 'integer', 'description' => 'The HTTP status that the new password got.' ],
			'foreign'      => [ 'type' => 'object', 'description' => 'An answer that did not come from WordPress.' ],
			'discovery'    => [ 'type' => 'object', 'description' => 'The answers on the way to sign-in.' ],
		];
		Route::for_administrators( 'POST', ConnectionTest::ROUTE, $test, $seen + Route::text( 'stray', 'What came ahead of the JSON.' ) );
	}
}
