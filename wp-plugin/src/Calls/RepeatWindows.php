<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Catalog\Tool;
use SeluBridge\Json\Slices;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Retention;
use SeluBridge\Ledger\Table;
use SeluBridge\Support\Failure;

/**
 * Ends the repeat window of each earlier call that a write may undo, because the same call then means something new:
 * book, cancel, book again.
 *
 * The windows are suspended before the write is sent, by a negative `repeat_seconds`, and resumed if it fails. So a
 * worker that dies in between leaves no outdated answer to be repeated.
 */
final class RepeatWindows {
	private const ID_NAME = '/(id|number)$/iD';

	/**
	 * @param list<string> $call_ids The calls whose windows are suspended.
	 */
	private function __construct( private readonly array $call_ids ) {
	}

	/**
	 * Looks at the writer's own calls. If the writer is staff it also looks at everybody's, except those whose workers
	 * still wait for the answer.
	 */
	public static function suspend_for( Tool $tool, Entry $write, string $arguments ): self {
		$where    = 'installation = %s AND repeat_seconds <> 0 AND ( repeat_until > %d OR state IN ( %s, %s ) ) AND call_id <> %s
			AND ( user_id = %d OR ( %d AND state <> %s ) ) AND ( %d OR NOT is_write )';
		$values   = [ $write->installation, Entry::now(), Entry::RUNNING, Entry::JOB, $write->call_id, $write->user_id, $write->by_staff, Entry::RUNNING ];
		$call_ids = [];
		foreach ( $tool->writes() ? Ledger::each( $where, ...[ ...$values, (int) $tool->definition->annotations['destructive'] ] ) : [] as $earlier ) {
			if ( self::may_undo( $tool, $arguments, $earlier ) ) {
				$call_ids[] = $earlier->call_id;
			}
		}
		$windows = new self( $call_ids );
		$windows->set( 'repeat_seconds = -ABS( repeat_seconds )' );
		return $windows;
	}

	/**
	 * Resumes the windows if the write has failed. Otherwise ends them, and deletes the answers that they kept.
	 */
	public function settle( Entry $write ): void {
		if ( [] !== $this->call_ids ) {
			Failure::caught(
				function () use ( $write ): void {
					$this->set( $write->had_no_effect() ? 'repeat_seconds = ABS( repeat_seconds )' : Ledger::WINDOW_ENDED );
					Retention::drop_unneeded_payloads();
				}
			);
		}
	}

	/**
	 * Any write outdates a read. A write is undone only by a destructive tool, and by itself only if that tool is
	 * idempotent, as one that sets a value is.
	 */
	private static function may_undo( Tool $tool, string $arguments, Entry $earlier ): bool {
		$can_undo = $tool->ability !== $earlier->ability || $tool->definition->annotations['idempotent'];
		return 0 === $earlier->is_write || ( $can_undo && ! self::names_another_record( $arguments, $earlier->answer ) );
	}

	/**
	 * Whether the arguments and the earlier result both have an id, such as `booking_number`, and each such id differs.
	 */
	private static function names_another_record( string $arguments, string $answer ): bool {
		$given    = self::ids( $arguments );
		$answered = self::ids( Slices::at( $answer, [ 'result' ] ) );
		return [] !== array_intersect_key( $given, $answered ) && [] === array_intersect_assoc( $given, $answered );
	}

	/**
	 * @return array<array-key, string> The ids among a JSON object's members, as text, so that 7 and "7" are equal.
	 */
	private static function ids( string $json ): array {
		$ids = [];
		foreach ( Slices::members( $json ) as $name => $member ) {
			$value = 1 === preg_match( self::ID_NAME, (string) $name ) ? json_decode( $member, flags: JSON_BIGINT_AS_STRING ) : null;
			if ( is_string( $value ) || is_numeric( $value ) ) {
				$ids[ $name ] = strtolower( trim( (string) $value ) );
			}
		}
		return $ids;
	}

	private function set( string $assignments ): void {
		if ( [] !== $this->call_ids ) {
			$marks = implode( ', ', array_fill( 0, count( $this->call_ids ), '%s' ) );
			Table::change( "UPDATE {calls} SET {$assignments} WHERE call_id IN ( {$marks} )", ...$this->call_ids );
		}
	}
}
