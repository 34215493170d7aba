<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

use wpdb;

/**
 * Runs queries on the plugin's own tables. In a query, a table's short name in braces stands for it: {calls}.
 */
final class Sql {
	private const TABLES = [ 'calls', 'connections', 'records' ];

	/**
	 * Creates or updates a table.
	 */
	public static function install( string $table, string $columns ): void {
		require_once ABSPATH . 'wp-admin/includes/upgrade.php';
		dbDelta( 'CREATE TABLE ' . self::name( $table ) . " ({$columns}) " . self::database()->get_charset_collate() );
	}

	public static function exists( string $table ): bool {
		return [] !== self::rows( 'SHOW TABLES LIKE %s', self::database()->esc_like( self::name( $table ) ) );
	}

	/**
	 * @return int How many rows it changed.
	 * @throws Failure If the query failed.
	 */
	public static function change( string $query, int|string ...$values ): int {
		$changed = self::database()->query( self::prepared( $query, $values ) );
		return false === $changed ? throw self::failure() : (int) $changed;
	}

	/**
	 * @return list<array<string, string>>
	 * @throws Failure If the query failed.
	 */
	public static function rows( string $query, int|string ...$values ): array {
		/** @var list<array<string, string>> $rows */
		$rows = self::database()->get_results( self::prepared( $query, $values ), 'ARRAY_A' );
		return '' === self::database()->last_error ? $rows : throw self::failure();
	}

	/**
	 * Ask this after a long wait: a query on a lost connection would end the request with an error page.
	 */
	public static function is_reachable(): bool {
		return false !== self::database()->check_connection( false );
	}

	public static function name( string $table ): string {
		return self::database()->prefix . "selu_bridge_{$table}";
	}

	/**
	 * For the filter wpmu_drop_tables.
	 *
	 * @param array<array-key, string> $tables
	 * @return list<string> Those, and all of ours on the current site.
	 */
	public static function add_tables( array $tables ): array {
		return [ ...array_values( $tables ), ...array_map( self::name( ... ), self::TABLES ) ];
	}

	private static function failure(): Failure {
		return new Failure( 'not_saved', __( 'The site’s database has a fault. Try again later.', 'selu-bridge' ), 500 );
	}

	/**
	 * @param array<array-key, int|string> $values
	 */
	private static function prepared( string $query, array $values ): string {
		foreach ( self::TABLES as $table ) {
			$query = str_replace( "{{$table}}", self::name( $table ), $query );
		}
		return [] === $values ? $query : (string) self::database()->prepare( $query, ...array_values( $values ) );
	}

	private static function database(): wpdb {
		/** @var wpdb */
		return $GLOBALS['wpdb'];
	}
}
