<?php

declare( strict_types=1 );

namespace SeluBridge\Sidecar;

use SeluBridge\Support\Failure;
use SeluBridge\Support\Lock;
use SeluBridge\Support\Options;

/**
 * Remembers that the sidecar has stopped answering, so that requests fail at once instead of each holding a PHP worker
 * until its time-out.
 */
final class Silence {
	private const PROBE_SECONDS = 0.5;
	/** For this long after a time-out, one worker at a time probes, and the others fail at once. */
	private const RECENT_SECONDS = 10;

	/**
	 * @throws Failure If the sidecar fell silent and still is.
	 */
	public static function check( Connection $connection ): void {
		$noted = Options::get( Options::SILENCE );
		if ( ( $noted['url'] ?? null ) !== $connection->url ) {
			return;
		}
		$is_recent = abs( time() - (int) $noted['last'] ) < self::RECENT_SECONDS;
		Lock::try_one_of( 'probe', 1, static fn ( ?string $lock ) => null === $lock && $is_recent ? throw self::failure() : self::probe( $connection ) );
		self::store( [] );
	}

	/**
	 * @throws Failure If the sidecar does not answer at once. Any other fault is left for the real request to name.
	 */
	public static function probe( Connection $connection ): void {
		if ( ( new Transport( $connection, self::PROBE_SECONDS ) )->times_out( '/healthz' ) ) {
			throw self::failure();
		}
	}

	public static function note( Connection $connection ): void {
		self::store( [ 'url' => $connection->url, 'last' => time() ] );
	}

	/**
	 * @param array<string, int|string> $note
	 */
	private static function store( array $note ): void {
		Failure::caught( static fn () => Options::change( Options::SILENCE, static fn (): array => $note ) );
	}

	private static function failure(): Failure {
		return Transport::unreachable( __( 'it has stopped answering', 'selu-bridge' ), 'no', [ 'retry_after' => 5 ] );
	}
}
