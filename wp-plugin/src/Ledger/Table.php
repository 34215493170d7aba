<?php

declare( strict_types=1 );

namespace SeluBridge\Ledger;

use SeluBridge\Support\Charset;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Sql;

/**
 * The ledger's table, and the only place that talks to it. In a query, {calls} is its name.
 */
final class Table {
	/** Times are milliseconds since 1970. */
	private const COLUMNS = '
		id bigint(20) unsigned NOT NULL AUTO_INCREMENT,
		call_id char(36) NOT NULL,
		created_at bigint(20) NOT NULL,
		user_id bigint(20) unsigned NOT NULL,
		credential varchar(64) NOT NULL,
		session char(32) NOT NULL,
		route varchar(16) NOT NULL,
		is_external tinyint(1) NOT NULL,
		ability varchar(420) NOT NULL,
		installation char(16) NOT NULL,
		image_id varchar(80) NOT NULL,
		pin char(64) NOT NULL,
		state varchar(16) NOT NULL,
		code varchar(64) NOT NULL,
		ran varchar(8) NOT NULL,
		duration_ms int(11) NOT NULL,
		hosts mediumtext NOT NULL,
		confirm varchar(8) NOT NULL,
		decided_by bigint(20) unsigned NOT NULL,
		deadline bigint(20) NOT NULL,
		sent_at bigint(20) NOT NULL,
		is_write tinyint(1) NOT NULL,
		by_staff tinyint(1) NOT NULL,
		was_pending tinyint(1) NOT NULL,
		fingerprint char(64) NOT NULL,
		repeat_seconds int(11) NOT NULL,
		repeat_until bigint(20) NOT NULL,
		repeat_of char(36) NOT NULL,
		keep_until bigint(20) NOT NULL,
		arguments longtext NOT NULL,
		answer longtext NOT NULL,
		PRIMARY KEY  (id),
		UNIQUE KEY call_id (call_id),
		KEY user_time (user_id,created_at),
		KEY created_at (created_at),
		KEY decided_by (decided_by),
		KEY state_chart (state,id,created_at,ran,duration_ms),
		KEY ability (ability(100)),
		KEY sent (installation,is_write,sent_at),
		KEY fingerprint (fingerprint),
		KEY repeat_until (repeat_until),
		KEY keep_until (keep_until)
	';

	/**
	 * Creates or updates the table. Each sync calls this, so every site of a network has it before its first call.
	 */
	public static function install(): void {
		Sql::install( 'calls', self::COLUMNS );
		Retention::schedule();
	}

	/**
	 * @return int How many rows it changed.
	 */
	public static function change( string $query, int|string ...$values ): int {
		$changed = Failure::caught( static fn (): int => Sql::change( $query, ...array_map( self::storable( ... ), $values ) ) );
		return is_int( $changed ) ? $changed : throw self::failure();
	}

	/**
	 * @return list<array<string, string>>
	 */
	public static function rows( string $query, int|string ...$values ): array {
		$rows = Failure::caught( static fn (): array => Sql::rows( $query, ...array_map( self::storable( ... ), $values ) ) );
		return is_array( $rows ) ? $rows : throw self::failure();
	}

	public static function failure(): Failure {
		return new Failure( 'not_recorded', __( 'The site’s database cannot keep the record of calls. An administrator can try a sync, which creates its table.', 'selu-bridge' ), 500 );
	}

	/**
	 * Only the columns that hold JSON get text outside ASCII.
	 */
	private static function storable( int|string $value ): int|string {
		return is_int( $value ) ? $value : Charset::with_json_escapes( Sql::name( 'calls' ), 'answer', $value );
	}
}
