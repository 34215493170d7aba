<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

use wpdb;

/**
 * A lock across all of the site's PHP workers. The database frees it if its holder dies.
 *
 * @mago-ignore lint:no-direct-db-query
 */
final class Lock {
	/**
	 * @template T
	 * @param callable(): T $work
	 * @return T
	 * @throws Failure If the lock stays taken.
	 */
	public static function hold( string $name, callable $work, int $wait_seconds = 10 ): mixed {
		/** @var wpdb $wpdb */
		$wpdb = $GLOBALS['wpdb'];
		$lock = 'selu_bridge_' . md5( (string) constant( 'DB_NAME' ) . "{$wpdb->options}:{$name}" );
		if ( '1' !== $wpdb->get_var( $wpdb->prepare( 'SELECT GET_LOCK( %s, %d )', $lock, $wait_seconds ) ) ) {
			throw new Failure( 'overloaded', __( 'The site’s database is busy. Try again in a few seconds.', 'selu-bridge' ), 503, 'no', [ 'retry_after' => 2 ] );
		}
		try {
			return $work();
		} finally {
			$wpdb->get_var( $wpdb->prepare( 'SELECT RELEASE_LOCK( %s )', $lock ) );
		}
	}
}
