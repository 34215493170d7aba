<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

use wpdb;

/**
 * The plugin's rows in the options table, and their formats.
 *
 * It does not use get_option(). With a persistent object cache, a request that reads an option while another changes it
 * can put the old value back into the cache, where it stays.
 *
 * @mago-ignore lint:no-direct-db-query
 * @mago-ignore lint:prepared-sql Both queries are prepared.
 */
final class OptionRows {
	/** The format of each option's plain data. The default is 1. */
	private const FORMATS = [ Options::CATALOG => 2 ];
	/** Any option's data, serialized and in base64. Written only if the table cannot hold its characters. */
	private const ENCODED = 3;

	/**
	 * @param non-empty-list<string> $names
	 * @return array<string, array<array-key, mixed>|null> Each option's data, or null if its format is a later one.
	 * @throws Failure If the database did not answer.
	 */
	public static function read( array $names ): array {
		$wpdb  = self::database();
		$marks = implode( ', ', array_fill( 0, count( $names ), '%s' ) );
		/** @var list<array{option_name: string, option_value: string}> $rows */
		$rows = $wpdb->get_results( $wpdb->prepare( "SELECT option_name, option_value FROM %i WHERE option_name IN ( {$marks} )", $wpdb->options, ...$names ), 'ARRAY_A' );
		if ( '' !== $wpdb->last_error ) {
			throw self::not_saved();
		}
		$options = array_fill_keys( $names, [] );
		foreach ( $rows as $row ) {
			$options[ $row['option_name'] ] = self::opened( $row['option_name'], (array) maybe_unserialize( $row['option_value'] ) );
		}
		return $options;
	}

	/**
	 * Writes them in one statement, which is all or nothing.
	 *
	 * @param array<string, array<array-key, mixed>> $options Each one's data, by name.
	 * @throws Failure If nothing was saved.
	 */
	public static function write( array $options ): void {
		if ( [] === $options ) {
			return;
		}
		$wpdb = self::database();
		$row  = static fn ( string $name, array $data ): string => (string) $wpdb->prepare( "( %s, %s, 'off' )", $name, self::serialized( $name, $data ) );
		$rows = implode( ', ', array_map( $row, array_keys( $options ), $options ) );
		if ( false === $wpdb->query( "INSERT INTO `{$wpdb->options}` ( option_name, option_value, autoload ) VALUES {$rows} ON DUPLICATE KEY UPDATE option_value = VALUES( option_value )" ) ) {
			throw self::not_saved();
		}
		// For other code that reads them with get_option(), such as WP-CLI.
		wp_cache_delete_multiple( [ ...array_keys( $options ), 'notoptions' ], 'options' );
	}

	/**
	 * @param array<array-key, mixed> $data
	 */
	private static function serialized( string $name, array $data ): string {
		$text = serialize( [ 'format' => self::FORMATS[ $name ] ?? 1, 'data' => $data ] );
		if ( 1 !== preg_match( '//u', $text ) ) {
			throw Failure::invalid( __( 'The text is not valid UTF-8. Nothing was saved.', 'selu-bridge' ) );
		}
		return Charset::holds( self::database()->options, 'option_value', $text )
			? $text
			: serialize( [ 'format' => self::ENCODED, 'data' => base64_encode( serialize( $data ) ) ] );
	}

	/**
	 * @param array<array-key, mixed> $stored
	 * @return array<array-key, mixed>|null
	 */
	private static function opened( string $name, array $stored ): ?array {
		[ $format, $data ] = [ $stored['format'] ?? 1, $stored['data'] ?? [] ];
		if ( self::ENCODED === $format && is_string( $data ) ) {
			return (array) unserialize( (string) base64_decode( $data, true ), [ 'allowed_classes' => [ 'stdClass' ] ] );
		}
		return (int) $format > ( self::FORMATS[ $name ] ?? 1 ) ? null : (array) $data;
	}

	private static function not_saved(): Failure {
		return new Failure( 'not_saved', __( 'The database did not take the change. Nothing was saved.', 'selu-bridge' ), 500 );
	}

	private static function database(): wpdb {
		/** @var wpdb */
		return $GLOBALS['wpdb'];
	}
}
