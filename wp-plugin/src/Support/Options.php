<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

/**
 * Reads and writes the plugin's options. None is autoloaded, so pages that use no tool never load them.
 */
final class Options {
	public const CATALOG     = 'selu_bridge_catalog';
	public const CHOICES     = 'selu_bridge_choices';
	public const CONNECTION  = 'selu_bridge_connection';
	public const CREDENTIALS = 'selu_bridge_credentials';
	public const DEFINITIONS = 'selu_bridge_definitions';
	public const PREFERENCES = 'selu_bridge_preferences';
	public const SILENCE     = 'selu_bridge_silence';
	public const SITE        = 'selu_bridge_site';

	/** The options that a call reads. They are loaded in one query. */
	private const FOR_CALLS = [ self::CATALOG, self::CHOICES, self::CONNECTION, self::CREDENTIALS, self::PREFERENCES, self::SILENCE, self::SITE ];
	/** The format that this version writes, which is also the newest that it reads. The default is 1. */
	private const FORMATS   = [ self::CATALOG => 2 ];

	private static bool $is_primed = false;
	private static int $revision   = 0;

	/**
	 * @return array<array-key, mixed>
	 */
	public static function get( string $name ): array {
		$stored = self::stored( $name );
		return self::is_newer( $name, $stored ) ? [] : $stored['data'] ?? [];
	}

	/**
	 * The option as the database has it now, with other workers' changes.
	 *
	 * @return array<array-key, mixed>
	 */
	public static function fresh( string $name ): array {
		wp_cache_delete_multiple( [ $name, 'notoptions' ], 'options' );
		return self::get( $name );
	}

	/**
	 * Whether a later release has stored options in a format that this one cannot read, and must not overwrite.
	 */
	public static function are_newer(): bool {
		return [] !== array_filter( self::FOR_CALLS, static fn ( string $name ): bool => self::is_newer( $name, self::stored( $name ) ) );
	}

	public static function too_new(): Failure {
		return new Failure( 'unavailable', __( 'A newer version of Selu Bridge has stored this site’s settings, and this version cannot read them. Nothing is lost: update the plugin again.', 'selu-bridge' ), 409 );
	}

	/**
	 * Reads, changes and writes under a lock, so that two saves at once both count.
	 *
	 * @param callable(array<array-key, mixed>): array<array-key, mixed> $change
	 */
	public static function change( string $name, callable $change ): void {
		$has_changed = Lock::hold(
			'options',
			static function () use ( $name, $change ): bool {
				wp_cache_delete_multiple( [ $name, 'notoptions' ], 'options' );
				$before = self::are_newer() ? throw self::too_new() : self::get( $name );
				$after  = $change( $before );
				if ( $after !== $before && ! update_option( $name, [ 'format' => self::FORMATS[ $name ] ?? 1, 'data' => $after ], false ) ) {
					throw new Failure( 'not_saved', __( 'The database did not take the change. Nothing was saved.', 'selu-bridge' ), 500 );
				}
				return $after !== $before;
			}
		);
		++self::$revision;
		if ( $has_changed ) {
			// Internal: not a hook for other plugins.
			do_action( 'selu_bridge_options_changed', $name );
		}
	}

	/**
	 * Drops the cached options, so that other workers' changes are seen.
	 */
	public static function refresh(): void {
		wp_cache_delete_multiple( [ ...self::FOR_CALLS, 'notoptions' ], 'options' );
		self::$is_primed = false;
		++self::$revision;
	}

	/**
	 * Counts this process's changes and refreshes. What was built from an earlier revision is out of date.
	 */
	public static function revision(): int {
		return self::$revision;
	}

	/**
	 * @param array{format?: int, ...} $stored
	 */
	private static function is_newer( string $name, array $stored ): bool {
		return ( $stored['format'] ?? 1 ) > ( self::FORMATS[ $name ] ?? 1 );
	}

	/**
	 * @return array{format?: int, data?: array<array-key, mixed>}
	 */
	private static function stored( string $name ): array {
		if ( ! self::$is_primed ) {
			self::$is_primed = true;
			wp_prime_option_caches( self::FOR_CALLS );
		}
		/** @var array{format?: int, data?: array<array-key, mixed>} */
		return (array) get_option( $name, [] );
	}
}
