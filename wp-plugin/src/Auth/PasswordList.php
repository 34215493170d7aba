<?php

declare( strict_types=1 );

namespace SeluBridge\Auth;

use SeluBridge\Support\Failure;
use SeluBridge\Support\Lock;
use SeluBridge\Support\UserMeta;

/**
 * Keeps a user's list of application passwords right when several requests change it at once.
 *
 * WordPress writes the whole list back to add one, revoke one or note its use. That can drop a new password, or bring
 * a revoked one back. So each write is replaced by one that makes only its own changes, to the list as it is by then.
 *
 * @phpstan-type Records array<array-key, array<array-key, mixed>>
 */
final class PasswordList {
	public const KEY = '_application_passwords';

	private static bool $is_writing = false;

	/**
	 * For the filter get_user_metadata.
	 *
	 * @return list<mixed>
	 */
	public static function read( int $user ): array {
		$stored = UserMeta::of( $user )[ self::KEY ] ?? null;
		return [ null === $stored ? '' : maybe_unserialize( $stored ) ];
	}

	/**
	 * For the filter update_user_metadata.
	 *
	 * @return bool|null Whether it is saved, or null to let WordPress write it.
	 */
	public static function write( int $user, mixed $list ): ?bool {
		if ( self::$is_writing || ! is_array( $list ) ) {
			return null;
		}
		$read = self::records( UserMeta::of( $user ) );
		$save = static function () use ( $user, $read, $list ): bool {
			$now    = self::fresh( $user );
			$merged = self::merged( $now, $read, self::by_uuid( $list ) );
			return $merged === $now || UserMeta::set( $user, self::KEY, array_values( $merged ) );
		};
		// A lock belongs to one site, but all sites of a network share their users.
		if ( is_multisite() ) {
			switch_to_blog( get_main_site_id() );
		}
		self::$is_writing = true;
		try {
			return true === Failure::caught( static fn (): bool => Lock::hold( "passwords:{$user}", $save ) );
		} finally {
			self::$is_writing = false;
			if ( is_multisite() ) {
				restore_current_blog();
			}
		}
	}

	/**
	 * @return Records The user's passwords by uuid, as the database has them now.
	 */
	public static function fresh( int $user ): array {
		return self::records( UserMeta::fresh( $user ) );
	}

	/**
	 * @param Records $now
	 * @param Records $read   What the writer had read.
	 * @param Records $wanted What it made of that.
	 * @return Records
	 */
	private static function merged( array $now, array $read, array $wanted ): array {
		$kept = array_diff_key( $now, array_diff_key( $read, $wanted ) );
		foreach ( array_intersect_key( $wanted, $read, $kept ) as $uuid => $record ) {
			$is_changed    = static fn ( mixed $value, int|string $key ): bool => ( $read[ $uuid ][ $key ] ?? null ) !== $value;
			$kept[ $uuid ] = array_replace( $kept[ $uuid ], array_filter( $record, $is_changed, ARRAY_FILTER_USE_BOTH ) );
		}
		return $kept + array_diff_key( $wanted, $read );
	}

	/**
	 * @param array<array-key, string> $meta
	 * @return Records
	 */
	private static function records( array $meta ): array {
		return self::by_uuid( (array) maybe_unserialize( $meta[ self::KEY ] ?? '' ) );
	}

	/**
	 * @param array<array-key, mixed> $list
	 * @return Records
	 */
	private static function by_uuid( array $list ): array {
		/** @var Records */
		return array_column( array_filter( $list, is_array( ... ) ), null, 'uuid' );
	}
}
