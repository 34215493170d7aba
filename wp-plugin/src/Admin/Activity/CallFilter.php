<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Activity;

use DateTimeImmutable;
use Generator;
use SeluBridge\Admin\Ui\Query;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Support\Failure;

/**
 * The Activity screen's filters, as SQL conditions.
 */
final class CallFilter {

	/** The list and the chart read at most this many calls, to stay fast. The export has all of them. */
	public const NEWEST = 5000;
	private const BATCH = 200;

	/**
	 * @param array<string, int|string> $conditions Each has one placeholder, for its value.
	 */
	private function __construct( private readonly array $conditions ) {
	}

	public static function from_query(): self {
		return self::of( Query::text( ... ) );
	}

	/**
	 * @param callable(string): string $given Gives a filter's value by its name in the screen's URL.
	 */
	public static function of( callable $given ): self {
		$search     = $given( 's' );
		$user       = '' === $search ? false : get_user_by( is_email( $search ) === $search ? 'email' : 'login', $search );
		$conditions = [
			'ability = %s'     => $given( 'tool' ),
			'state = %s'       => $given( 'state' ),
			'created_at >= %d' => self::midnight( $given( 'from' ), '+0 days' ),
			'created_at < %d'  => self::midnight( $given( 'until' ), '+1 day' ),
		] + ( false === $user ? [ 'call_id = %s' => $search ] : [ 'user_id = %d' => $user->ID ] );
		return new self( array_filter( $conditions, static fn ( int|string $value ): bool => '' !== $value ) );
	}

	public function is_empty(): bool {
		return [] === $this->conditions;
	}

	public function where(): string {
		return implode( ' AND ', [ '1', ...array_keys( $this->conditions ) ] );
	}

	/**
	 * @return list<int|string>
	 */
	public function values(): array {
		return array_values( $this->conditions );
	}

	/**
	 * The conditions, ordered by the index that they use. Any other order makes the database read every later call.
	 */
	public function newest_first(): string {
		$by_time = [] !== preg_grep( '/^(created_at|user_id) /', array_keys( $this->conditions ) );
		return "{$this->where()} ORDER BY " . ( $by_time ? 'created_at DESC, id DESC' : 'id DESC' );
	}

	/**
	 * A subquery for the newest calls that match.
	 */
	public function newest( string $columns ): string {
		return "( SELECT {$columns} FROM {calls} WHERE {$this->newest_first()} LIMIT " . self::NEWEST . ' ) AS newest';
	}

	/**
	 * All calls that match, newest first. They are read in batches, so that their number does not matter.
	 *
	 * @return Generator<int, Entry>
	 */
	public function entries(): Generator {
		$entries = Ledger::for_display( "{$this->where()} ORDER BY id DESC LIMIT %d", ...[ ...$this->values(), self::BATCH ] );
		while ( [] !== $entries ) {
			foreach ( $entries as $entry ) {
				yield $entry;
			}
			$last    = $entries[ count( $entries ) - 1 ]->call_id;
			$entries = Ledger::for_display( "{$this->where()} AND id < ( SELECT id FROM {calls} WHERE call_id = %s ) ORDER BY id DESC LIMIT %d", ...[ ...$this->values(), $last, self::BATCH ] );
		}
	}

	private static function midnight( string $day, string $shift ): int|string {
		$date = DateTimeImmutable::createFromFormat( '!Y-m-d', $day, wp_timezone() );
		if ( false !== $date && $date->format( 'Y-m-d' ) === $day ) {
			return (int) strtotime( "{$day} {$shift} " . wp_timezone_string() ) * 1000;
		}
		/* translators: %s: What was typed. */
		return '' === $day ? '' : throw Failure::invalid( sprintf( __( '“%s” is no date. Write it as YYYY-MM-DD.', 'selu-bridge' ), $day ) );
	}
}
