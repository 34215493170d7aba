<?php

declare( strict_types=1 );

namespace SeluBridge\Lifecycle;

use SeluBridge\Sidecar\FirstFailures;
use SeluBridge\Support\Options;

/**
 * Adds and removes the cron events of the health check.
 */
final class Schedule {
	public const CHECK = 'selu_bridge_check';

	/**
	 * A site that has never synced has nothing to check.
	 */
	public static function add(): void {
		if ( false === wp_next_scheduled( self::CHECK ) && [] !== Options::get( Options::CATALOG ) ) {
			wp_schedule_event( time() + MINUTE_IN_SECONDS, 'selu_bridge_minute', self::CHECK );
		}
	}

	/**
	 * Also forgets what the check has seen, which would be out of date at the next activation.
	 */
	public static function remove(): void {
		wp_clear_scheduled_hook( self::CHECK );
		wp_clear_scheduled_hook( FirstFailures::RECHECK_EVENT );
		delete_option( Options::HEALTH );
	}

	public static function on_deactivation( ?bool $is_network_wide = false ): void {
		if ( true !== $is_network_wide || ! is_multisite() ) {
			self::remove();
			return;
		}
		foreach ( (array) get_sites( [ 'fields' => 'ids', 'number' => 0 ] ) as $site ) {
			switch_to_blog( (int) $site );
			self::remove();
			restore_current_blog();
		}
	}
}
