<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Table;
use SeluBridge\Sidecar\Client;
use SeluBridge\Sidecar\WaitingCalls;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Options;

/**
 * Waits for writes that have passed their last check. They can be cancelled only once the sidecar has them, and answers.
 */
final class Arrivals {
	private const WAIT_MS     = 5000;
	private const POLL_MICROS = 20_000;

	/**
	 * @return array<array-key, string|null> As from WaitingCalls::labels().
	 * @throws Failure If the sidecar does not answer in time.
	 */
	public static function waiting_labels(): array {
		$until = Entry::now() + self::WAIT_MS;
		while ( true ) {
			try {
				self::wait( $until );
				return WaitingCalls::labels();
			} catch ( Failure $failure ) {
				if ( 'sidecar_unreachable' !== $failure->reason || Entry::now() >= $until || ! self::may_start_soon() ) {
					throw $failure;
				}
			}
			usleep( self::POLL_MICROS );
			// Another worker may have noted that the sidecar answers again.
			Options::refresh();
		}
	}

	/**
	 * A call whose worker has died never arrives.
	 */
	private static function wait( int $until ): void {
		foreach ( self::just_sent( Entry::RUNNING ) as $call_id ) {
			while ( Entry::RUNNING === Ledger::find( $call_id )?->state && ! WaitingCalls::has_arrived( $call_id ) && Entry::now() < $until ) {
				usleep( self::POLL_MICROS );
			}
		}
	}

	/**
	 * A write may yet reach a sidecar that is starting, or wait in one that is silent because it is busy.
	 */
	private static function may_start_soon(): bool {
		return [] !== self::just_sent( Entry::RUNNING ) || ( [] !== Options::get( Options::SILENCE ) && [] !== self::just_sent( Entry::JOB ) );
	}

	/**
	 * @return array<array-key, string> The ids of the calls in that state.
	 */
	private static function just_sent( string $state ): array {
		$since = Entry::now() - Client::longest_request() * 1000;
		return array_column( Table::rows( 'SELECT call_id FROM {calls} WHERE state = %s AND sent_at > %d', $state, $since ), 'call_id' );
	}
}
