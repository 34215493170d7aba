<?php

declare( strict_types=1 );

namespace SeluBridge\Sidecar;

use SeluBridge\Support\Failure;
use SeluBridge\Support\Options;

/**
 * The users whose files, workspaces and answers the sidecar has yet to remove. They stay listed until it has.
 */
final class DeletedUsers {
	private const SECONDS     = 30;
	private const PER_REQUEST = 20;

	public static function add( int $user ): void {
		self::change( static fn ( array $users ): array => array_unique( [ ...$users, $user ] ) );
	}

	/**
	 * Outside cron it removes only a few, so that deleting many users does not hold up the page.
	 *
	 * @return bool Whether none is left.
	 */
	public static function remove_listed(): bool {
		$users = self::listed( Options::get( Options::SITE ) );
		$now   = wp_doing_cron() ? $users : array_slice( $users, 0, self::PER_REQUEST );
		array_map( self::remove( ... ), $now );
		return $now === $users;
	}

	/**
	 * What the sidecar calls this user. If a deleted user had the same id, their data is removed first.
	 */
	public static function name_for( int $user ): string {
		if ( in_array( $user, self::listed( Options::get( Options::SITE ) ), true ) ) {
			self::remove( $user );
		}
		return (string) $user;
	}

	private static function remove( int $user ): void {
		try {
			Management::transport( self::SECONDS )->send( '/v1/users?site=' . SiteIdentity::id() . "&user={$user}", [ 'method' => 'DELETE' ] )->json( 'removed' );
		} catch ( Failure $failure ) {
			// The sidecar of 0.2.0 lacks this route. There the files only expire.
			if ( 'not_found' !== $failure->reason ) {
				throw $failure;
			}
		}
		self::change( static fn ( array $users ): array => array_diff( $users, [ $user ] ) );
	}

	/**
	 * @param callable(list<int>): array<int, int> $change
	 */
	private static function change( callable $change ): void {
		Options::change( Options::SITE, static fn ( array $site ): array => array_replace( $site, [ 'deleted_users' => array_values( $change( self::listed( $site ) ) ) ] ) );
	}

	/**
	 * @param array<array-key, mixed> $site
	 * @return list<int>
	 */
	private static function listed( array $site ): array {
		/** @var list<int> */
		return $site['deleted_users'] ?? [];
	}
}
