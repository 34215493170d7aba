<?php

declare( strict_types=1 );

namespace SeluBridge\Ledger;

use Generator;
use SeluBridge\Support\Failure;

/**
 * Reads and writes the ledger, which has one entry for each call.
 */
final class Ledger {
	/** Ends a row's repeat window, in an UPDATE. */
	public const WINDOW_ENDED = 'repeat_seconds = 0, repeat_until = 0, keep_until = IF( was_pending OR keep_until = 0, keep_until, 1 )';
	/**
	 * Writes the entry, unless another worker has changed its row's state or user since it was read.
	 *
	 * @return bool Whether it was written.
	 */
	public static function save( Entry $entry ): bool {
		$columns = $entry->columns();
		$pairs   = implode( ', ', array_map( static fn ( string $name ): string => "`{$name}` = %s", array_keys( $columns ) ) );
		$changed = null === $entry->stored_state
			? Table::change( "INSERT INTO {calls} SET {$pairs} ON DUPLICATE KEY UPDATE id = id", ...array_values( $columns ) )
			: Table::change( "UPDATE {calls} SET {$pairs} WHERE call_id = %s AND state = %s AND user_id = %d", ...[ ...array_values( $columns ), $entry->call_id, $entry->stored_state, $entry->user_id ] );
		if ( $changed > 0 ) {
			$has_ended           = ! $entry->is_open() && $entry->stored_state !== $entry->state;
			$entry->stored_state = $entry->state;
			if ( $has_ended ) {
				Notifications::announce( $entry );
			}
		}
		return $changed > 0;
	}

	/**
	 * Writes the first row of a call that is yet to run.
	 *
	 * @throws Failure If it has no row afterwards. The call must not run then.
	 */
	public static function open( Entry $entry ): void {
		if ( ! self::save( $entry ) ) {
			throw Table::failure();
		}
	}

	/**
	 * Like save(), but ignores a database failure. The call has been sent, and its caller must still get the answer.
	 */
	public static function try_save( Entry $entry ): void {
		Failure::caught( static fn (): bool => self::save( $entry ) );
	}

	public static function has_agent_call(): bool {
		return [] !== Table::rows( 'SELECT id FROM {calls} WHERE state = %s AND is_external = 1 LIMIT 1', Entry::DONE );
	}

	/**
	 * For a copy of a site. Its open calls belong to the original, and must not run here too.
	 */
	public static function abandon_open_calls(): void {
		Table::change(
			"UPDATE {calls} SET state = IF( state IN ( %s, %s, %s ), %s, state ), arguments = '', answer = '', fingerprint = '', repeat_until = 0, keep_until = 0
			WHERE state IN ( %s, %s, %s ) OR repeat_until > %d",
			...[ ...Entry::OPEN, Entry::EXPIRED, ...Entry::OPEN, Entry::now() ]
		);
	}

	/**
	 * For when a capability's data is replaced. No earlier answer holds for it then.
	 */
	public static function end_repeat_windows( string $installation ): void {
		Table::change( 'UPDATE {calls} SET ' . self::WINDOW_ENDED . ' WHERE repeat_until > %d AND installation = %s', Entry::now(), $installation );
	}

	/**
	 * Keeps a deleted user's rows as a record, but without anything that was theirs or that leads to their id.
	 */
	public static function anonymize( int $user ): void {
		Table::change(
			"UPDATE {calls} SET state = IF( state = %s, %s, state ), user_id = 0, credential = '', session = '', arguments = '', answer = '', fingerprint = '',
			repeat_seconds = 0, repeat_until = 0, keep_until = 0 WHERE user_id = %d",
			Entry::WAITING,
			Entry::EXPIRED,
			$user
		);
		Table::change( 'UPDATE {calls} SET decided_by = 0 WHERE decided_by = %d', $user );
	}

	public static function find( string $call_id ): ?Entry {
		$row = Table::rows( 'SELECT * FROM {calls} WHERE call_id = %s', $call_id )[0] ?? null;
		return null === $row ? null : Entry::from_row( $row );
	}

	/**
	 * Yields complete entries one at a time, because each can hold megabytes.
	 *
	 * @param string $rest The query after WHERE.
	 * @return Generator<int, Entry>
	 */
	public static function each( string $rest, int|string ...$values ): Generator {
		foreach ( Table::rows( "SELECT call_id FROM {calls} WHERE {$rest}", ...$values ) as $row ) {
			yield from array_filter( [ self::find( $row['call_id'] ) ] );
		}
	}

	/**
	 * Entries whose large payloads are left out. They must not be saved.
	 *
	 * @return list<Entry>
	 */
	public static function for_display( string $rest, int|string ...$values ): array {
		$cut     = static fn ( string $name ): string => "IF( LENGTH( {$name} ) > 65536, '\"(too large to list)\"', {$name} ) AS {$name}";
		$others  = array_keys( array_diff_key( ( new Entry() )->columns(), [ 'arguments' => true, 'answer' => true ] ) );
		$columns = implode( ', ', [ ...$others, $cut( 'arguments' ), $cut( 'answer' ) ] );
		return array_map( Entry::from_row( ... ), Table::rows( "SELECT {$columns} FROM {calls} WHERE {$rest}", ...$values ) );
	}
}
