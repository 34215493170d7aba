<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use JsonException;
use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Tool;
use SeluBridge\Json;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Outcome;
use SeluBridge\Ledger\Retention;
use SeluBridge\Ledger\Table;
use SeluBridge\Support\Failure;
use stdClass;

/**
 * Answers a user's repeated call with the outcome of their first one, instead of running it again.
 */
final class Deduplication {
	/** How long a repeat waits for the first call to end, before it is answered as pending. */
	private const MAX_WAIT_MS = 2000;
	private const POLL_MICROS = 50_000;
	private const END_WINDOWS = 'UPDATE {calls} SET repeat_until = 0, keep_until = IF( was_pending OR keep_until = 0, keep_until, 1 ) WHERE repeat_until > %d AND installation = %s';

	/**
	 * A hash that identical calls share. It is keyed, so that arguments cannot be guessed from the ledger.
	 */
	public static function fingerprint( Tool $tool, Entry $entry, string $arguments ): string {
		try {
			$given = (array) Json::decode( $arguments );
		} catch ( JsonException ) {
			throw new Failure( 'too_large', __( 'The arguments are nested too deeply.', 'selu-bridge' ), 413 );
		}
		$own = $tool->details()->allows_background ? array_diff_key( $given, [ 'background' => true ] ) : $given;
		return hash_hmac( 'sha256', "{$entry->user_id} {$entry->installation} {$entry->ability} " . self::members( $own ), wp_salt() );
	}

	public static function find_first( Entry $entry ): ?Entry {
		// With deduplication off, match only an identical call that still waits for approval.
		$query = 'fingerprint = %s AND ( ( state = %s AND deadline > %d AND pin = %s ) OR ( %d > 0 AND state <> %s ) ) ORDER BY id DESC LIMIT 1';
		$found = '' === $entry->fingerprint ? null : Ledger::each( $query, $entry->fingerprint, Entry::WAITING, Entry::now(), $entry->pin, $entry->repeat_seconds, Entry::WAITING );
		$first = $found?->current();
		return $first instanceof Entry && self::is_reusable( $first ) ? $first : null;
	}

	/**
	 * Waits briefly for the first call to end, and returns its current state.
	 */
	public static function wait_for( Entry $first ): Entry {
		$until = Entry::now() + self::MAX_WAIT_MS;
		while ( Entry::RUNNING === $first->state && Entry::now() < $until ) {
			usleep( self::POLL_MICROS );
			$first = Ledger::find( $first->call_id ) ?? $first;
		}
		$refreshed = Failure::caught( static fn (): Entry => Pending::refresh( $first ) );
		return $refreshed instanceof Entry ? $refreshed : $first;
	}

	/**
	 * Whether a repeat may still get this call's answer. A later write by the same user or by staff ends that, because
	 * the same call can then mean something new: book, cancel, book again.
	 */
	public static function is_reusable( Entry $first ): bool {
		$later = "SELECT id FROM {calls} WHERE installation = %s AND is_write = 1 AND sent_at >= %d AND call_id <> %s AND ran <> 'no' AND ( user_id = %d OR by_staff ) LIMIT 1";
		return $first->is_open()
			|| ( $first->repeat_until > Entry::now() && [] === Table::rows( $later, $first->installation, $first->sent_at, $first->call_id, $first->user_id ) );
	}

	/**
	 * @return array<array-key, mixed>
	 */
	public static function answer( Entry $entry, Entry $first ): array {
		$entry->state       = Entry::REPEAT;
		$entry->repeat_of   = $first->call_id;
		$entry->fingerprint = '';
		$entry->arguments   = '';
		Ledger::try_save( $entry );
		$notice = __( 'This repeats an identical call, so nothing was done again. The answer is that of the first.', 'selu-bridge' );
		try {
			$answer = $first->is_open() ? Pending::answer( $first ) : Outcome::of( $first );
		} catch ( Failure $failure ) {
			throw $failure->with_note( $notice, [ 'repeat' => true ] );
		}
		return array_replace( $answer, [ 'repeat' => true, 'notice' => $notice ] );
	}

	/**
	 * Deletes the stored answers that no repeat can get any more, now that this write has run.
	 */
	public static function drop_answers_ended_by( Entry $write ): void {
		Failure::caught(
			static function () use ( $write ): void {
				Table::change(
					self::END_WINDOWS . ' AND sent_at < %d AND ( user_id = %d OR %d )',
					Entry::now(),
					$write->installation,
					$write->sent_at,
					$write->user_id,
					$write->by_staff
				);
				Retention::drop_unneeded_payloads();
			}
		);
	}

	/**
	 * Stops reusing a capability's answers, because its data was restored or deleted.
	 */
	public static function end_windows( Capability $capability ): void {
		Table::change( self::END_WINDOWS, Entry::now(), $capability->definition->installation );
	}

	/**
	 * JSON in which the order of keys, and 1 versus 1.0, make no difference.
	 */
	private static function canonical( mixed $value ): string {
		return match ( true ) {
			is_array( $value ) && array_is_list( $value )                              => '[' . implode( ',', array_map( self::canonical( ... ), $value ) ) . ']',
			is_array( $value ) || $value instanceof stdClass                           => self::members( (array) $value ),
			is_float( $value ) && abs( $value ) < 2 ** 53 && floor( $value ) === $value => (string) (int) $value,
			default                                                                     => Json::encode( $value ),
		};
	}

	/**
	 * @param array<array-key, mixed> $members
	 */
	private static function members( array $members ): string {
		ksort( $members, SORT_STRING );
		$pair = static fn ( int|string $key, mixed $value ): string => Json::encode( (string) $key ) . ':' . self::canonical( $value );
		return '{' . implode( ',', array_map( $pair, array_keys( $members ), $members ) ) . '}';
	}
}
