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
	/** For a sidecar behind TLS, which can be far away, and for the one worker that looks for the end of a silence. */
	private const PATIENT_PROBE_SECONDS = 2;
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
		Lock::try_one_of(
			'probe',
			1,
			static fn ( ?string $lock ) => match ( true ) {
				null !== $lock => self::require_answer( $connection, self::PATIENT_PROBE_SECONDS ),
				$is_recent     => throw self::failure(),
				default        => self::probe( $connection ),
			}
		);
		self::store( [] );
	}

	/**
	 * @throws Failure If the sidecar does not answer at once. Any other fault is left for the real request to name.
	 */
	public static function probe( Connection $connection ): void {
		self::require_answer( $connection, 0 === stripos( $connection->url, 'https:' ) ? self::PATIENT_PROBE_SECONDS : self::PROBE_SECONDS );
	}

	public static function note( Connection $connection ): void {
		self::store( [ 'url' => $connection->url, 'last' => time() ] );
	}

	private static function require_answer( Connection $connection, int|float $seconds ): void {
		if ( ( new Transport( $connection, $seconds ) )->times_out( '/healthz' ) ) {
			throw self::failure();
		}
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
