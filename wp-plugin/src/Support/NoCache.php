<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

/**
 * Keeps the current response out of every cache.
 */
final class NoCache {
	public static function mark(): void {
		// Cache plugins obey this. They cannot tell by a cookie that an agent is logged in.
		if ( ! defined( 'DONOTCACHEPAGE' ) ) {
			define( 'DONOTCACHEPAGE', true );
		}
		// For a REST response WordPress then sets Cache-Control last, over any other plugin's.
		add_filter( 'rest_send_nocache_headers', '__return_true', PHP_INT_MAX );
		if ( ! headers_sent() ) {
			nocache_headers();
			// nginx is often set up to ignore Cache-Control, but not this.
			header( 'X-Accel-Expires: 0' );
		}
	}
}
