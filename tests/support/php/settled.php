<?php
/**
 * Holds each request until earlier ones have done what they do after their answer, so that a test
 * which reads the ledger never races with its writer.
 */

declare( strict_types=1 );

// @mago-expect lint:use-wp-functions WordPress has no file locks.
$settling = fopen( dirname( ABSPATH ) . '/settling.lock', 'c' );
flock( $settling, LOCK_EX );
flock( $settling, LOCK_UN );
if ( 'cli' !== PHP_SAPI ) {
	add_action( 'shutdown', static fn () => flock( $settling, LOCK_SH ), PHP_INT_MAX - 1 );
}
