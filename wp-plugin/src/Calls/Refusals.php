<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Outcome;
use SeluBridge\Support\Failure;

/**
 * Records refused calls in the ledger, once for each tool and request.
 */
final class Refusals {
	/** @var array<string, string> By ability, the id of the refusal that record_early() has recorded in this request. */
	private static array $recorded = [];

	public static function begin_request(): void {
		self::$recorded = [];
	}

	/**
	 * Records a refusal ahead of the call. If the call is then executed after all, it gets the same id.
	 */
	public static function record_early( Entry $entry, Failure $failure ): string {
		return self::$recorded[ $entry->ability ] = self::record( $entry, $failure );
	}

	public static function recorded_id( string $ability ): ?string {
		return self::$recorded[ $ability ] ?? null;
	}

	/**
	 * @return string The call's id.
	 */
	public static function record( Entry $entry, Failure $failure ): string {
		$recorded = self::recorded_id( $entry->ability );
		if ( null !== $recorded ) {
			return $recorded;
		}
		if ( 0 === $entry->user_id ) {
			// One row for each tool, route and minute, or anyone could fill the table.
			$entry->call_id = substr( wp_hash( $entry->ability . $entry->route . gmdate( 'YmdHi' ), 'auth', 'sha256' ), 0, 36 );
		}
		Outcome::close( $entry, $failure, Entry::REFUSED );
		Ledger::try_save( $entry );
		return $entry->call_id;
	}
}
