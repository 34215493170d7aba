<?php

declare( strict_types=1 );

namespace SeluBridge\Ledger;

/**
 * Counts the calls that have failed, by tool and cause. A caller's mistake and a tool's own refusal are no failures.
 */
final class RecentFailures {
	/** Only this many calls that ended with an error are read, however large the ledger is. */
	private const NEWEST = 20_000;

	/**
	 * @return array<string, string> The codes that count, each with its cause in words.
	 */
	public static function causes(): array {
		return [
			Entry::CRASHED        => __( 'The tool crashed', 'selu-bridge' ),
			'container_failed'    => __( 'The container died, or could not start', 'selu-bridge' ),
			'timeout'             => __( 'The tool gave no answer in time', 'selu-bridge' ),
			'invalid_result'      => __( 'The tool gave an answer that cannot be used', 'selu-bridge' ),
			'invalid_settings'    => __( 'Its settings are not valid', 'selu-bridge' ),
			'storage_full'        => __( 'There was no room for its data', 'selu-bridge' ),
			'overloaded'          => __( 'Too many calls came at once', 'selu-bridge' ),
			'sidecar_unreachable' => __( 'The sidecar could not be reached', 'selu-bridge' ),
			'interrupted'         => __( 'The sidecar stopped during the call', 'selu-bridge' ),
			'internal_error'      => __( 'The sidecar had an internal error', 'selu-bridge' ),
		];
	}

	/**
	 * @param int $time In milliseconds.
	 * @return list<array<string, string>> The most frequent first, each with `ability`, `code`, `calls` and `last_at`.
	 */
	public static function since( int $time, int $limit ): array {
		$codes = array_keys( self::causes() );
		$marks = implode( ', ', array_fill( 0, count( $codes ), '%s' ) );
		// The subquery reads only an index.
		return Table::rows(
			"SELECT ability, code, COUNT(*) AS calls, MAX( newest.created_at ) AS last_at
			FROM ( SELECT id, created_at FROM {calls} FORCE INDEX ( state_chart ) WHERE state = %s ORDER BY id DESC LIMIT %d ) AS newest
			STRAIGHT_JOIN {calls} AS failed ON failed.id = newest.id
			WHERE newest.created_at > %d AND code IN ( {$marks} ) GROUP BY ability, code ORDER BY calls DESC, last_at DESC LIMIT %d",
			...[ Entry::FAILED, self::NEWEST, $time, ...$codes, $limit ]
		);
	}
}
