<?php

declare( strict_types=1 );

namespace SeluBridge\Ledger;

use SeluBridge\Json;
use SeluBridge\Support\Failure;
use wpdb;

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
		require_once ABSPATH . 'wp-admin/includes/upgrade.php';
		dbDelta( 'CREATE TABLE ' . self::name() . ' (' . self::COLUMNS . ') ' . self::database()->get_charset_collate() );
		Retention::schedule();
	}

	/**
	 * @param list<string> $tables The tables to drop when a network's site is deleted.
	 * @return list<string>
	 */
	public static function add_to_dropped( array $tables ): array {
		return [ ...array_values( $tables ), self::name() ];
	}

	/**
	 * Ask this after a long wait: a query on a lost connection would end the request with an error page.
	 */
	public static function is_reachable(): bool {
		return false !== self::database()->check_connection( false );
	}

	/**
	 * @return int How many rows it changed.
	 */
	public static function change( string $query, int|string ...$values ): int {
		$changed = self::database()->query( self::prepared( $query, $values ) );
		return is_int( $changed ) ? $changed : throw self::failure();
	}

	/**
	 * @return list<array<string, string>>
	 */
	public static function rows( string $query, int|string ...$values ): array {
		/** @var list<array<string, string>> $rows */
		$rows = self::database()->get_results( self::prepared( $query, $values ), 'ARRAY_A' );
		return '' === self::database()->last_error ? $rows : throw self::failure();
	}

	public static function failure(): Failure {
		return new Failure( 'not_recorded', __( 'The site’s database cannot keep the record of calls. An administrator can try a sync, which creates its table.', 'selu-bridge' ), 500 );
	}

	/**
	 * @param array<array-key, int|string> $values
	 */
	private static function prepared( string $query, array $values ): string {
		$query = str_replace( '{calls}', self::name(), $query );
		return [] === $values ? $query : (string) self::database()->prepare( $query, ...array_map( self::storable( ... ), array_values( $values ) ) );
	}

	/**
	 * Writes characters of four bytes, such as emoji, as JSON escapes, because a utf8mb3 table refuses them. Only the
	 * columns that hold JSON can have any.
	 */
	private static function storable( int|string $value ): int|string {
		$escape = static fn ( array $found ): string => trim( Json::encode( $found[0], 0 ), '"' );
		return is_int( $value ) ? $value : preg_replace_callback( '/[\x{10000}-\x{10FFFF}]++/u', $escape, $value ) ?? $value;
	}

	private static function name(): string {
		return self::database()->prefix . 'selu_bridge_calls';
	}

	private static function database(): wpdb {
		/** @var wpdb */
		return $GLOBALS['wpdb'];
	}
}
