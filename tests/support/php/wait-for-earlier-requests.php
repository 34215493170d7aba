<?php
/**
 * Makes each request wait until earlier ones have finished the work that follows their response.
 * A test that reads the ledger then never races with the request that writes it.
 */

declare( strict_types=1 );

// @mago-expect lint:use-wp-functions WordPress has no file locks.
$lock = fopen( dirname( ABSPATH ) . '/after-response.lock', 'c' );
flock( $lock, LOCK_EX );
flock( $lock, LOCK_UN );
if ( 'cli' !== PHP_SAPI ) {
	add_action( 'shutdown', static fn () => flock( $lock, LOCK_SH ), PHP_INT_MAX - 1 );
}
