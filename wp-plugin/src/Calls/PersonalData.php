<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Configuration\Hooks;
use SeluBridge\Ledger\Table;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Options;

/**
 * Has capabilities export and erase what they keep about a user. An erasure stays listed until it has succeeded.
 */
final class PersonalData {
	public const EXPORT = 'export_user';
	public const ERASE  = 'erase_user';

	private const PER_REQUEST = 20;

	/**
	 * @return array<string, Capability> Those with the hook that may have data, because they are granted or have run.
	 */
	public static function capabilities( string $hook ): array {
		return array_filter(
			Catalog::current()->capabilities,
			static fn ( Capability $capability ): bool => in_array( $hook, $capability->definition->hooks, true )
				&& ( $capability->is_granted() || [] !== Table::rows( "SELECT id FROM {calls} WHERE installation = %s AND ran <> 'no' LIMIT 1", $capability->definition->installation ) )
		);
	}

	/**
	 * @return list<array<array-key, mixed>> Each record's values, by their labels.
	 */
	public static function export( Capability $capability, int $user ): array {
		self::erase_if_listed( $capability, $user );
		/** @var list<array<array-key, mixed>> */
		return self::run( $capability, self::EXPORT, $user )['records'];
	}

	public static function list_for_erasure( int $user ): void {
		self::list_for_missing( $user );
		Failure::caught( static fn () => self::add( $user, self::installations( self::capabilities( self::ERASE ) ) ) );
	}

	/**
	 * For capabilities with storage that the sidecar does not serve now, perhaps because a manifest is broken for a moment.
	 */
	public static function list_for_missing( int $user ): void {
		Failure::caught(
			static function () use ( $user ): void {
				/** @var array<string, array{grants?: array{storage?: bool}}> $choices */
				$choices = Options::get( Options::CHOICES );
				$storing = array_keys( array_filter( $choices, static fn ( array $chosen ): bool => $chosen['grants']['storage'] ?? false ) );
				self::add( $user, array_diff( $storing, self::installations( Catalog::current()->capabilities ) ) );
			}
		);
	}

	/**
	 * Runs before each call, because a new user can get a deleted one's id.
	 */
	public static function erase_if_listed( Capability $capability, int $user ): void {
		if ( in_array( $user, self::listed( $capability ), true ) ) {
			try {
				self::erase( $capability, $user );
			} catch ( Failure $failure ) {
				$note = __( 'Earlier data under your user ID must be erased first, and that has failed.', 'selu-bridge' );
				throw new Failure( 'unavailable', "{$note} {$failure->getMessage()}", 409 );
			}
		}
	}

	/**
	 * @return array{removed: int, retained: string|null}
	 */
	public static function erase( Capability $capability, int $user ): array {
		/** @var array{removed: int, retained: string|null} $answer */
		$answer = self::run( $capability, self::ERASE, $user );
		self::change( $capability->definition->installation, static fn ( array $users ): array => array_diff( $users, [ $user ] ) );
		return $answer;
	}

	/**
	 * Outside cron it erases only a few, so that deleting many users does not hold up the page.
	 *
	 * @return bool Whether to try again soon. Any other failure waits for the next change or the hourly job.
	 */
	public static function erase_listed(): bool {
		$must_retry = false;
		foreach ( Catalog::current()->capabilities as $capability ) {
			$users = self::listed( $capability );
			$now   = wp_doing_cron() ? $users : array_slice( $users, 0, self::PER_REQUEST );
			try {
				array_map( static fn ( int $user ) => self::erase_unless_refused( $capability, $user ), $now );
				$must_retry = $must_retry || count( $now ) < count( $users );
			} catch ( Failure $failure ) {
				$must_retry = $must_retry || $failure->status >= 500;
			}
		}
		return $must_retry;
	}

	/**
	 * A user for whom the hook fails stays listed, and does not hold up the others.
	 */
	private static function erase_unless_refused( Capability $capability, int $user ): void {
		try {
			self::erase( $capability, $user );
		} catch ( Failure $failure ) {
			if ( 'tool_error' !== $failure->reason ) {
				throw $failure;
			}
		}
	}

	/**
	 * @param array<string, Capability> $capabilities
	 * @return array<string, string>
	 */
	private static function installations( array $capabilities ): array {
		return array_map( static fn ( Capability $capability ): string => $capability->definition->installation, $capabilities );
	}

	/**
	 * @param array<array-key, string> $installations
	 */
	private static function add( int $user, array $installations ): void {
		foreach ( $installations as $installation ) {
			self::change( $installation, static fn ( array $users ): array => array_unique( [ ...$users, $user ] ) );
		}
	}

	/**
	 * The user is the hook's caller, so it runs with their own cache if it has one for each user.
	 *
	 * @return array<array-key, mixed>
	 */
	private static function run( Capability $capability, string $hook, int $user ): array {
		$config = $capability->site_credentials()->values() + ( $capability->chosen['settings'] ?? [] );
		return Hooks::run( $capability, $hook, [ 'user' => (string) $user, 'caller' => [ 'id' => $user ], 'config' => (object) $config ] );
	}

	/**
	 * @param callable(list<int>): array<int, int> $change
	 */
	private static function change( string $installation, callable $change ): void {
		Options::change(
			Options::SITE,
			static function ( array $site ) use ( $installation, $change ): array {
				/** @var array<string, list<int>> $listed */
				$listed = $site['erasures'] ?? [];
				return array_replace( $site, [ 'erasures' => array_filter( [ $installation => array_values( $change( $listed[ $installation ] ?? [] ) ) ] + $listed ) ] );
			}
		);
	}

	/**
	 * @return list<int>
	 */
	private static function listed( Capability $capability ): array {
		/** @var array{erasures?: array<string, list<int>>} $site */
		$site = Options::get( Options::SITE );
		return in_array( self::ERASE, $capability->definition->hooks, true ) ? $site['erasures'][ $capability->definition->installation ] ?? [] : [];
	}
}
