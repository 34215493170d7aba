<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use JsonException;
use SeluBridge\Catalog\Tool;
use SeluBridge\Json;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Outcome;
use SeluBridge\Support\Failure;
use stdClass;

/**
 * Answers a user's repeated call with the outcome of their first one, instead of running it again.
 */
final class Deduplication {
	/** How long a repeat waits for the first call to end, before it is answered as pending. */
	private const MAX_WAIT_MS = 2000;
	private const POLL_MICROS = 50_000;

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
		// Visitors all have the user id 0.
		$who = 0 === $entry->user_id ? $entry->session : $entry->user_id;
		return hash_hmac( 'sha256', "{$who} {$entry->installation} {$entry->ability} " . self::members( $own ), wp_salt() );
	}

	public static function find_first( Entry $entry ): ?Entry {
		// With deduplication off, match only an identical call that still waits for approval.
		$query = 'fingerprint = %s AND ( ( state = %s AND deadline > %d AND pin = %s ) OR ( %d > 0 AND state <> %s ) ) ORDER BY id DESC LIMIT 1';
		$found = '' === $entry->fingerprint ? null : Ledger::each( $query, $entry->fingerprint, Entry::WAITING, Entry::now(), $entry->pin, $entry->repeat_seconds, Entry::WAITING );
		$first = $found?->current();
		return $first instanceof Entry && self::is_reusable( $first ) ? $first : null;
	}

	/**
	 * Waits briefly for the first call to end or be put up for approval, and returns its current state.
	 */
	public static function wait_for( Entry $first ): Entry {
		$until = Entry::now() + self::MAX_WAIT_MS;
		while ( ( Entry::RUNNING === $first->state || $first->is_being_prepared() ) && Entry::now() < $until ) {
			usleep( self::POLL_MICROS );
			$first = Ledger::find( $first->call_id ) ?? $first;
		}
		$refreshed = Failure::caught( static fn (): Entry => Pending::refresh( $first ) );
		return $refreshed instanceof Entry ? $refreshed : $first;
	}

	/**
	 * Whether a repeat may still get this call's answer. RepeatWindows ends that early.
	 */
	public static function is_reusable( Entry $first ): bool {
		return $first->is_open() || ( $first->repeat_seconds > 0 && $first->repeat_until > Entry::now() );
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
