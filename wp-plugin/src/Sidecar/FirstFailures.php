<?php

declare( strict_types=1 );

namespace SeluBridge\Sidecar;

use SeluBridge\Support\Failure;
use SeluBridge\Support\Options;
use SeluBridge\Support\Sql;

/**
 * Remembers when requests to the sidecar began to fail. Whether that is an outage is for the health check to find out.
 */
final class FirstFailures {
	/** No sidecar has answered since then. */
	public const UNREACHABLE = 'unreachable_at';
	/** It answered, but lacked a container or room on its disk. Other calls may work, so only a health check clears this. */
	public const FAULTY = 'faulty_at';

	/** Failures that end sooner, as in a restart, are no outage. */
	public const GRACE_SECONDS = 15;

	/** A cron event that runs the check ahead of its schedule. */
	public const RECHECK_EVENT = 'selu_bridge_recheck';

	public static function since( string $kind ): ?int {
		$since = Options::get( Options::HEALTH )[ $kind ] ?? null;
		return null === $since ? null : (int) $since;
	}

	/**
	 * @param array<array-key, mixed> $response Of wp_remote_request().
	 */
	public static function after_response( Connection $connection, array $response ): void {
		$status  = (int) wp_remote_retrieve_response_code( $response );
		$type    = wp_remote_retrieve_header( $response, 'content-type' );
		$is_json = is_string( $type ) && str_starts_with( $type, 'application/json' );
		// An error that is not JSON comes from a proxy.
		if ( 401 === $status || ( $status >= 300 && ! $is_json ) ) {
			self::note( $connection, self::UNREACHABLE );
			return;
		}
		if ( $is_json && null !== self::since( self::UNREACHABLE ) && Sql::is_reachable() && self::is_watched( $connection ) ) {
			self::store( static fn ( array $health ): array => array_diff_key( $health, [ self::UNREACHABLE => true ] ) );
			if ( self::is_announced() ) {
				self::ask_for_check();
			}
		}
		if ( in_array( $status, [ 502, 507 ], true ) ) {
			self::note( $connection, self::FAULTY );
		}
	}

	public static function note( Connection $connection, string $kind ): void {
		if ( ! Sql::is_reachable() || ! self::is_watched( $connection ) ) {
			return;
		}
		$since = self::since( $kind );
		if ( null === $since ) {
			self::store( static fn ( array $health ): array => $health + [ $kind => time() ] );
			// WordPress starts it at the end of this request, which on a quiet site may be the last for hours.
			if ( self::UNREACHABLE === $kind && ! wp_doing_cron() ) {
				wp_schedule_single_event( time(), self::RECHECK_EVENT );
			}
		} elseif ( time() - $since >= self::GRACE_SECONDS && ! self::is_announced() ) {
			self::ask_for_check();
		}
	}

	/**
	 * Whether it is the site's own connection, and has worked before. One that is only being tried out is not.
	 */
	public static function is_watched( Connection $connection ): bool {
		return $connection->is_set()
			&& get_object_vars( $connection ) === get_object_vars( Connection::current() )
			&& [] !== Options::get( Options::CATALOG )
			&& null === SiteIdentity::former_address();
	}

	private static function is_announced(): bool {
		return array_key_exists( 'outage', Options::get( Options::HEALTH ) );
	}

	private static function ask_for_check(): void {
		// Internal: not a hook for other plugins.
		do_action( 'selu_bridge_check_needed' );
	}

	/**
	 * @param callable(array<array-key, mixed>): array<array-key, mixed> $change
	 */
	private static function store( callable $change ): void {
		Failure::caught( static fn () => Options::change( Options::HEALTH, $change ) );
	}
}
