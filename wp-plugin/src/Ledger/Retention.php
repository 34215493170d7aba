<?php

declare( strict_types=1 );

namespace SeluBridge\Ledger;

use SeluBridge\Support\Options;

/**
 * Deletes old rows of the ledger, and the arguments and answers (payloads) that no call needs any more.
 */
final class Retention {
	private const EVENT   = 'selu_bridge_upkeep';
	private const BATCH   = 5000;
	private const EMPTIED = "arguments = '', answer = '', fingerprint = '', keep_until = 0";

	public static function schedule(): void {
		if ( false === wp_next_scheduled( self::EVENT ) ) {
			wp_schedule_event( time() + 3600, 'hourly', self::EVENT );
		}
	}

	public static function unschedule(): void {
		wp_clear_scheduled_hook( self::EVENT );
	}

	/**
	 * Whether an administrator has opted to keep every call's payloads.
	 */
	public static function keeps_payloads(): bool {
		return true === ( Options::get( Options::PREFERENCES )['keep_payloads'] ?? false );
	}

	public static function drop_unneeded_payloads(): void {
		Table::change( 'UPDATE {calls} SET ' . self::EMPTIED . ' WHERE keep_until BETWEEN 1 AND %d', Entry::now() );
	}

	/**
	 * Runs when keep_payloads is switched off. An answer that a repeat or get-call may need stays until it expires.
	 */
	public static function drop_kept_payloads(): void {
		Table::change(
			"UPDATE {calls} SET arguments = '', keep_until = GREATEST( 1, repeat_until, was_pending * ( GREATEST( deadline, sent_at ) + 86400000 ) )
			WHERE keep_until = 0 AND ( arguments <> '' OR answer <> '' ) AND state <> %s",
			Entry::WAITING
		);
		self::drop_unneeded_payloads();
	}

	public static function delete_older_than( int $days ): void {
		self::drop_unneeded_payloads();
		$before = Entry::now() - $days * 86_400_000;
		do {
			$deleted = Table::change( 'DELETE FROM {calls} WHERE created_at < %d AND deadline < %d LIMIT %d', $before, $before, self::BATCH );
		} while ( self::BATCH === $deleted );
	}
}
