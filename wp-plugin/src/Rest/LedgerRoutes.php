<?php

declare( strict_types=1 );

namespace SeluBridge\Rest;

use SeluBridge\Calls\Upkeep;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Configuration\Preferences;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use WP_REST_Request;

/**
 * The administrator's routes for the ledger and the site's settings.
 */
final class LedgerRoutes {
	private const PAGE = 100;

	public static function register(): void {
		Route::for_administrators( 'GET', '/calls', self::list_calls( ... ), Route::text( 'before', 'A call’s id. Only older calls are listed.' ) );
		Route::for_administrators( 'GET', '/settings', Preferences::all( ... ) );
		Route::for_administrators( 'POST', '/settings', self::change_settings( ... ), Preferences::FIELDS );
	}

	/**
	 * @return array<string, int|bool|string>
	 */
	private static function change_settings( WP_REST_Request $request ): array {
		Preferences::change( Route::body( $request ) );
		return Preferences::all();
	}

	/**
	 * @return array{calls: list<array<string, mixed>>}
	 */
	private static function list_calls( WP_REST_Request $request ): array {
		if ( [] === Catalog::current()->stored ) {
			return [ 'calls' => [] ];
		}
		Upkeep::run();
		$before  = $request->get_param( 'before' );
		$entries = is_string( $before )
			? Ledger::for_display( 'id < ( SELECT id FROM {calls} WHERE call_id = %s ) ORDER BY id DESC LIMIT %d', $before, self::PAGE )
			: Ledger::for_display( '1 ORDER BY id DESC LIMIT %d', self::PAGE );
		return [ 'calls' => array_map( static fn ( Entry $entry ): array => $entry->describe(), $entries ) ];
	}
}
