<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

use wpdb;

/**
 * Reads a user's meta without trusting a persistent object cache, which can keep an old copy for good.
 *
 * @mago-ignore lint:no-direct-db-query
 */
final class UserMeta {
	/** @var array<int, array{revision: int, values: array<array-key, string>}> By user. */
	private static array $loaded = [];

	/**
	 * @return array<array-key, string> The first value of each key as it is stored, read during this request.
	 */
	public static function of( int $user ): array {
		if ( true !== wp_using_ext_object_cache() ) {
			// WordPress has read it for this request already.
			/** @var array<array-key, list<string|null>>|false $all */
			$all = get_user_meta( $user );
			return array_map( static fn ( array $values ): string => (string) $values[0], false === $all ? [] : $all );
		}
		if ( Options::revision() !== ( self::$loaded[ $user ]['revision'] ?? null ) ) {
			/** @var wpdb $wpdb */
			$wpdb = $GLOBALS['wpdb'];
			$rows = (array) $wpdb->get_results( $wpdb->prepare( 'SELECT meta_key, meta_value FROM %i WHERE user_id = %d ORDER BY umeta_id DESC', $wpdb->usermeta, $user ), 'ARRAY_A' );
			self::$loaded[ $user ] = [ 'revision' => Options::revision(), 'values' => array_map( strval( ... ), array_column( $rows, 'meta_value', 'meta_key' ) ) ];
		}
		return self::$loaded[ $user ]['values'];
	}

	/**
	 * @return array<array-key, string> The same, with other workers' changes until now.
	 */
	public static function fresh( int $user ): array {
		self::forget( $user );
		return self::of( $user );
	}

	public static function forget( int $user ): void {
		unset( self::$loaded[ $user ] );
		wp_cache_delete( $user, 'user_meta' );
	}

	/**
	 * @param array<array-key, mixed>|string|null $value Null removes it.
	 * @return bool Whether the database now has that value.
	 */
	public static function set( int $user, string $key, array|string|null $value ): bool {
		// WordPress skips the write if its cache has the same value.
		self::forget( $user );
		null === $value ? delete_user_meta( $user, $key ) : update_user_meta( $user, $key, wp_slash( $value ) );
		return ( self::fresh( $user )[ $key ] ?? null ) === ( is_array( $value ) ? serialize( $value ) : $value );
	}
}
