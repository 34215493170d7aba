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
		$wpdb = self::database();
		$lock = self::full_name( "{$wpdb->options}:{$name}" );
		if ( '1' !== $wpdb->get_var( $wpdb->prepare( 'SELECT GET_LOCK( %s, %d )', $lock, $wait_seconds ) ) ) {
			throw new Failure( 'overloaded', __( 'The site’s database is busy. Try again in a few seconds.', 'selu-bridge' ), 503, 'no', [ 'retry_after' => 2 ] );
		}
		try {
			return $work();
		} finally {
			self::release( $lock );
		}
	}

	/**
	 * Tries to take one of `$count` locks, without waiting, and runs the work either way. The sites of a network share
	 * these locks, as they share their workers.
	 *
	 * @template T
	 * @param positive-int         $count
	 * @param callable(?string): T $work Gets the lock that it holds, or null.
	 * @return T
	 * @mago-ignore lint:prepared-sql Each part is prepared.
	 */
	public static function try_one_of( string $name, int $count, callable $work ): mixed {
		$wpdb = self::database();
		$case = static function ( int $number ) use ( $wpdb, $name ): string {
			$lock = self::full_name( "{$wpdb->base_prefix}:{$name}:{$number}" );
			return (string) $wpdb->prepare( 'WHEN GET_LOCK( %s, 0 ) THEN %s', $lock, $lock );
		};
		$held = $wpdb->get_var( 'SELECT CASE ' . implode( ' ', array_map( $case, range( 1, $count ) ) ) . ' END' );
		try {
			return $work( $held );
		} finally {
			if ( null !== $held ) {
				// The work may have taken long, and a query on a lost connection would end the request with an error page.
				AfterResponse::run( static fn (): bool => false !== $wpdb->check_connection( false ) && self::release( $held ) );
			}
		}
	}

	private static function release( string $lock ): bool {
		$wpdb = self::database();
		return '1' === $wpdb->get_var( $wpdb->prepare( 'SELECT RELEASE_LOCK( %s )', $lock ) );
	}

	/**
	 * A lock's name is global to the database server, and has at most 64 characters.
	 */
	private static function full_name( string $name ): string {
		return 'selu_bridge_' . md5( (string) constant( 'DB_NAME' ) . $name );
	}

	private static function database(): wpdb {
		/** @var wpdb */
		return $GLOBALS['wpdb'];
	}
}
