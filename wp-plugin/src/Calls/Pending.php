<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Catalog\Confirm;
use SeluBridge\Catalog\GetCallTool;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Outcome;
use SeluBridge\Sidecar\Client;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Urls;

/**
 * Describes an open call to its caller, and closes it once it has ended or expired.
 */
final class Pending {
	/** If the sidecar does not know a call this long after it was sent, the call never arrived or has been forgotten. */
	private const ARRIVAL_MS = 600_000;

	/**
	 * @return array{pending: array<string, string>}
	 */
	public static function answer( Entry $entry ): array {
		if ( Entry::WAITING !== $entry->state ) {
			$message = __( 'The tool is running. Do not repeat the call: it may yet take effect.', 'selu-bridge' );
			return [ 'pending' => [ 'id' => $entry->call_id, 'reason' => 'running', 'message' => "{$message} " . self::polling_hint( $entry ) ] ];
		}
		$url     = Urls::approval( $entry->call_id );
		$message = Confirm::Staff->value === $entry->confirm
			/* translators: 1: A web address, 2: A time. */
			? __( 'Nothing has happened yet. The site’s staff have been asked to approve this call at %1$s by %2$s.', 'selu-bridge' )
			/* translators: 1: A web address, 2: A time. */
			: __( 'Nothing has happened yet. Ask the user to open %1$s in their browser and approve this call by %2$s.', 'selu-bridge' );
		$message = sprintf( $message, $url, (string) wp_date( 'Y-m-d H:i T', intdiv( $entry->deadline, 1000 ) ) );
		$summary = array_filter( [ 'summary' => $entry->summary() ] );
		return [ 'pending' => $summary + [ 'id' => $entry->call_id, 'reason' => 'confirmation', 'message' => "{$message} " . self::polling_hint( $entry ), 'url' => $url ] ];
	}

	public static function polling_hint( Entry $entry ): string {
		/* translators: 1: A tool's name, 2: A call's id. */
		return sprintf( __( '%1$s with the id %2$s tells how it ends.', 'selu-bridge' ), GetCallTool::MCP_NAME, $entry->call_id );
	}

	/**
	 * Closes an entry if its call has ended.
	 *
	 * @return Entry The entry's current state.
	 */
	public static function refresh( Entry $entry ): Entry {
		if ( Entry::WAITING === $entry->state && $entry->deadline < Entry::now() ) {
			Outcome::close( $entry, new Failure( 'expired', __( 'Nobody approved the call in time.', 'selu-bridge' ), 410 ), Entry::EXPIRED );
		} elseif ( in_array( $entry->state, [ Entry::RUNNING, Entry::JOB ], true ) ) {
			self::ask_sidecar( $entry );
		}
		$is_current = $entry->state === $entry->stored_state || Ledger::save( $entry );
		return $is_current ? $entry : Ledger::find( $entry->call_id ) ?? $entry;
	}

	private static function ask_sidecar( Entry $entry ): void {
		try {
			$answer  = ( new Client( Connection::current() ) )->call( $entry->call_id );
			$outcome = Answer::from( $answer, $entry );
		} catch ( Failure $failure ) {
			// A failed call's error has `meta`. Other errors mean only that the sidecar could not be asked.
			if ( [] === $failure->meta && ! in_array( $failure->reason, [ 'interrupted', 'unknown_call' ], true ) ) {
				throw new Failure( $failure->reason, $failure->getMessage(), $failure->status, 'maybe' );
			}
			// The PHP worker that handles the call may not have sent it yet.
			if ( 'unknown_call' === $failure->reason && Entry::RUNNING === $entry->state && $entry->sent_at + self::ARRIVAL_MS > Entry::now() ) {
				return;
			}
			$answer  = [ 'meta' => $failure->meta ];
			$outcome = $failure;
		}
		if ( $outcome instanceof Failure || ! array_key_exists( 'pending', $outcome ) ) {
			$meta               = (array) ( $answer['meta'] ?? [] );
			$entry->was_pending = 1;
			$entry->duration_ms = (int) ( $meta['duration_ms'] ?? $entry->duration_ms );
			// The sidecar can know that a call succeeded and no longer have its answer.
			Outcome::close( $entry, $outcome, 200 === ( $meta['status'] ?? null ) ? Entry::DONE : null );
		}
	}
}
