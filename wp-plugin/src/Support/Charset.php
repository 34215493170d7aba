<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

use wpdb;

/**
 * Knows which characters a column can hold. Older sites have tables in utf8mb3, which has no emoji, or in latin1.
 *
 * @mago-ignore lint:no-direct-db-query
 */
final class Charset {
	public static function holds( string $table, string $column, string $text ): bool {
		return 0 === preg_match( '/[^\x00-\x7f]/', $text ) || 0 === preg_match( self::missing( $table, $column ), $text );
	}

	/**
	 * Writes the characters that the column lacks as HTML entities, as WordPress does with emoji in posts.
	 */
	public static function with_entities( string $table, string $column, string $text ): string {
		$entity = static function ( array $found ): string {
			$bytes = array_map( ord( ... ), str_split( (string) $found[0] ) );
			$first = $bytes[0] & ( 0x7f >> count( $bytes ) );
			return sprintf( '&#x%x;', array_reduce( array_slice( $bytes, 1 ), static fn ( int $point, int $byte ): int => ( $point << 6 ) | ( $byte & 0x3f ), $first ) );
		};
		return preg_replace_callback( self::missing( $table, $column ), $entity, $text ) ?? $text;
	}

	/**
	 * Writes them as JSON escapes, for a column that holds JSON.
	 */
	public static function with_json_escapes( string $table, string $column, string $json ): string {
		$escape = static fn ( array $found ): string => trim( (string) wp_json_encode( $found[0] ), '"' );
		return self::holds( $table, $column, $json ) ? $json : preg_replace_callback( self::missing( $table, $column ), $escape, $json ) ?? $json;
	}

	/**
	 * A pattern for a character that the column, or the connection to it, lacks.
	 */
	private static function missing( string $table, string $column ): string {
		/** @var wpdb $wpdb */
		$wpdb     = $GLOBALS['wpdb'];
		$charsets = array_filter( [ $wpdb->get_col_charset( $table, $column ), $wpdb->charset ], is_string( ... ) );
		$last     = match ( true ) {
			[] === array_diff( $charsets, [ 'utf8mb4' ] )                    => '10ffff',
			[] === array_diff( $charsets, [ 'utf8mb4', 'utf8mb3', 'utf8' ] ) => 'ffff',
			default                                                          => '7f',
		};
		return "/[^\\x00-\\x{{$last}}]/u";
	}
}
