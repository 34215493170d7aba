<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

/**
 * Reads and writes the plugin's options. A request reads them from the database once, and only if it uses them.
 */
final class Options {
	public const CATALOG     = 'selu_bridge_catalog';
	public const CHOICES     = 'selu_bridge_choices';
	public const CONNECTION  = 'selu_bridge_connection';
	public const CREDENTIALS = 'selu_bridge_credentials';
	public const DEFINITIONS = 'selu_bridge_definitions';
	public const HEALTH      = 'selu_bridge_health';
	public const MODEL_KEY   = 'selu_bridge_model_key';
	public const PREFERENCES = 'selu_bridge_preferences';
	public const SILENCE     = 'selu_bridge_silence';
	public const SITE        = 'selu_bridge_site';

	/** The options that a call reads. They are loaded in one query. */
	private const FOR_CALLS = [ self::CATALOG, self::CHOICES, self::CONNECTION, self::CREDENTIALS, self::HEALTH, self::PREFERENCES, self::SILENCE, self::SITE ];

	/** @var array<int, array<string, array<array-key, mixed>|null>> What OptionRows gave, by site. */
	private static array $loaded = [];
	/** @var array<int, array<string, array<array-key, mixed>>> What is yet to be written, for each site whose lock this process holds. */
	private static array $changed = [];
	private static int $revision  = 0;

	/**
	 * @return array<array-key, mixed> Empty if it is in a later format.
	 */
	public static function get( string $name ): array {
		return self::loaded( $name )[ $name ] ?? [];
	}

	/**
	 * Whether a later release has stored options in a format that this one cannot read, and must not overwrite.
	 */
	public static function are_newer(): bool {
		return in_array( null, self::loaded( self::SITE ), true );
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
		self::locked(
			static function () use ( $name, $change ): void {
				$site = get_current_blog_id();
				// Throws if the database fails, because a change to an option that seems empty would erase it.
				self::load_missing( $name );
				$before = self::are_newer() ? throw self::too_new() : self::get( $name );
				$after  = $change( $before );
				if ( $after !== $before ) {
					self::$loaded[ $site ][ $name ]  = $after;
					self::$changed[ $site ][ $name ] = $after;
					++self::$revision;
				}
			}
		);
	}

	/**
	 * Runs the work on fresh options, which no other worker can change meanwhile. It must not wait for the sidecar.
	 * Its changes are written together at its end, so that no call reads half of them. If it throws, none is written.
	 *
	 * @template T
	 * @param callable(): T $work
	 * @return T
	 */
	public static function locked( callable $work ): mixed {
		$site = get_current_blog_id();
		if ( array_key_exists( $site, self::$changed ) ) {
			return $work();
		}
		self::$changed[ $site ] = [];
		/** @var list<string>|null $written */
		$written = null;
		try {
			return Lock::hold(
				'options',
				static function () use ( $work, $site, &$written ): mixed {
					self::refresh();
					$result = $work();
					OptionRows::write( self::$changed[ $site ] );
					$written = array_keys( self::$changed[ $site ] );
					return $result;
				}
			);
		} finally {
			unset( self::$changed[ $site ] );
			if ( null === $written ) {
				self::refresh();
			}
			foreach ( $written ?? [] as $name ) {
				// Internal: not a hook for other plugins.
				do_action( 'selu_bridge_options_changed', $name );
			}
		}
	}

	/**
	 * Forgets what was read, so that other workers' changes are seen.
	 */
	public static function refresh(): void {
		self::$loaded = self::$changed;
		++self::$revision;
	}

	/**
	 * Counts this process's changes and refreshes. What was built from an earlier revision is out of date.
	 */
	public static function revision(): int {
		return self::$revision;
	}

	/**
	 * @return array<string, array<array-key, mixed>|null> All that is loaded, which includes this option unless the database failed.
	 */
	private static function loaded( string $name ): array {
		$site = get_current_blog_id();
		if ( ! array_key_exists( $name, self::$loaded[ $site ] ?? [] ) ) {
			Failure::caught( static fn () => self::load_missing( $name ) );
		}
		return self::$loaded[ $site ] ?? [];
	}

	private static function load_missing( string $name ): void {
		$missing = array_values( array_diff( [ $name, ...self::FOR_CALLS ], array_keys( self::$loaded[ get_current_blog_id() ] ?? [] ) ) );
		if ( [] !== $missing ) {
			$site                  = get_current_blog_id();
			self::$loaded[ $site ] = OptionRows::read( $missing ) + ( self::$loaded[ $site ] ?? [] );
		}
	}
}
