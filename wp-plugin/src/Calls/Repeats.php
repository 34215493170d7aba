<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use JsonException;
use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Tool;
use SeluBridge\Failure;
use SeluBridge\Json;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Outcome;
use SeluBridge\Ledger\Table;
use SeluBridge\Ledger\Upkeep;
use stdClass;

/**
 * Gives a user's identical call the outcome of their first.
 */
final class Repeats {
	/** As long as the sidecar lets any worker wait. */
	private const PATIENCE_MS = 2000;
	private const POLL_MICROS = 50_000;
	private const END_WINDOWS = 'UPDATE {calls} SET repeat_until = 0, keep_until = IF( was_pending OR keep_until = 0, keep_until, 1 ) WHERE repeat_until > %d AND installation = %s';

	/**
	 * Keyed, so that the ledger gives no way to guess at arguments.
	 *
	 * @throws Failure If the arguments are nested beyond PHP.
	 */
	public static function fingerprint( Tool $tool, Entry $entry, string $arguments ): string {
		try {
			$given = (array) Json::decode( $arguments );
		} catch ( JsonException ) {
			throw new Failure( 'too_large', __( 'The arguments are nested too deeply.', 'selu-bridge' ), 413 );
		}
		$own = $tool->details()['background'] ? array_diff_key( $given, [ 'background' => true ] ) : $given;
		return hash_hmac( 'sha256', "{$entry->user_id} {$entry->installation} {$entry->ability} " . self::members( $own ), wp_salt() );
	}

	/**
	 * @throws Failure If the database refused.
	 */
	public static function first_of( Entry $entry ): ?Entry {
		// Without a window, all that is spared is a second request for the same approval.
		$query = 'fingerprint = %s AND ( ( state = %s AND deadline > %d AND pin = %s ) OR ( %d > 0 AND state <> %s ) ) ORDER BY id DESC LIMIT 1';
		$found = '' === $entry->fingerprint ? null : Ledger::each( $query, $entry->fingerprint, Entry::WAITING, Entry::now(), $entry->pin, $entry->repeat_seconds, Entry::WAITING );
		$first = $found?->current();
		return $first instanceof Entry && self::still_counts( $first ) ? $first : null;
	}

	/**
	 * The first call, once it has ended or has had a moment to.
	 */
	public static function awaited( Entry $first ): Entry {
		$until = Entry::now() + self::PATIENCE_MS;
		while ( Entry::RUNNING === $first->state && Entry::now() < $until ) {
			usleep( self::POLL_MICROS );
			$first = Ledger::find( $first->call_id ) ?? $first;
		}
		$settled = Failure::caught( static fn (): Entry => Pending::settle( $first ) );
		return $settled instanceof Entry ? $settled : $first;
	}

	/**
	 * After another write, the same call may mean something new: book, cancel, book.
	 *
	 * @throws Failure If the database refused.
	 */
	public static function still_counts( Entry $first ): bool {
		$later = "SELECT id FROM {calls} WHERE installation = %s AND is_write = 1 AND sent_at >= %d AND call_id <> %s AND ran <> 'no' AND ( user_id = %d OR by_staff ) LIMIT 1";
		return $first->is_open()
			|| ( $first->repeat_until > Entry::now() && [] === Table::rows( $later, $first->installation, $first->sent_at, $first->call_id, $first->user_id ) );
	}

	/**
	 * @return array<array-key, mixed>
	 * @throws Failure If the first call failed.
	 */
	public static function answer( Entry $entry, Entry $first ): array {
		$entry->state       = Entry::REPEAT;
		$entry->repeat_of   = $first->call_id;
		$entry->fingerprint = '';
		$entry->arguments   = '';
		Ledger::note( $entry );
		$notice = __( 'This repeats an identical call, so nothing was done again. The answer is that of the first.', 'selu-bridge' );
		try {
			$answer = $first->is_open() ? Pending::answer( $first ) : Outcome::of( $first );
		} catch ( Failure $failure ) {
			throw $failure->saying( $notice, [ 'repeat' => true ] );
		}
		return array_replace( $answer, [ 'repeat' => true, 'notice' => $notice ] );
	}

	/**
	 * No repeat can need the answers of windows that this write has ended.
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
				Upkeep::drop_unneeded_payloads();
			}
		);
	}

	/**
	 * Once a capability's data is replaced, an earlier answer may tell of what is gone.
	 *
	 * @throws Failure If the database refused.
	 */
	public static function forget( Capability $capability ): void {
		Table::change( self::END_WINDOWS, Entry::now(), $capability->definition['installation'] );
	}

	/**
	 * Neither the order of keys nor 1 against 1.0 makes another call.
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
