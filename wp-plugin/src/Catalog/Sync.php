<?php

declare( strict_types=1 );

namespace SeluBridge\Catalog;

use SeluBridge\Credentials\Credentials;
use SeluBridge\Failure;
use SeluBridge\Ledger\Table;
use SeluBridge\Lock;
use SeluBridge\Mail;
use SeluBridge\Options;
use SeluBridge\Sidecar\Client;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Site;
use SeluBridge\Tools\ToolsScreen;

/**
 * Refreshes the stored catalog.
 *
 * @phpstan-import-type Description from Capability
 * @phpstan-import-type Chosen from Capability
 */
final class Sync {
	/**
	 * @throws Failure If the sidecar gave no catalog. Nothing has changed then.
	 */
	public static function from( Connection $connection ): Catalog {
		$held_before = self::held();
		$request     = [
			'site'          => Site::id(),
			'site_url'      => home_url(),
			'locale'        => get_locale(),
			'installations' => (object) self::terms_for_listing(),
		];
		self::store( ( new Client( $connection ) )->catalog( $request ) );
		foreach ( Catalog::current()->capabilities as $capability ) {
			if ( $capability->follows() && $capability->is_granted() && [] !== $capability->held_tools() ) {
				Pins::accept( $capability );
			}
		}
		self::announce( array_keys( array_diff_assoc( self::held(), $held_before ) ) );
		do_action( 'selu_bridge_synced', array_keys( Catalog::current()->tools ) );
		return Catalog::current();
	}

	/**
	 * After the sidecar has refused a tool's pin. Of many calls that it refuses at once, one syncs.
	 */
	public static function after_stale( Tool $tool ): void {
		$sync = static function () use ( $tool ): void {
			Options::refresh();
			Catalog::forget();
			if ( ( Catalog::current()->tools[ $tool->ability ] ?? null )?->capability->definition === $tool->capability->definition ) {
				self::from( Connection::current() );
			}
		};
		Failure::caught( static fn (): mixed => Lock::hold( 'sync', $sync, 0 ) );
	}

	/**
	 * @param array<array-key, mixed> $catalog
	 */
	private static function store( array $catalog ): void {
		Table::install();
		Admission::note_staff();
		/** @var list<Description> $capabilities */
		$capabilities = $catalog['capabilities'];
		// Only an administrator's screen needs these, so they stay out of what each call loads.
		$texts = [];
		foreach ( $capabilities as $capability ) {
			$texts[ $capability['installation'] ] = [ 'capability' => $capability['pinned'], 'tools' => array_column( $capability['tools'], 'pinned', 'name' ) ];
		}
		Options::change( Options::DEFINITIONS, static fn ( array $stored ): array => [ 'current' => $texts ] + $stored );
		Options::change( Options::CHOICES, static fn ( array $choices ): array => self::with_first_rules( $choices, $capabilities ) );
		Options::change( Options::CATALOG, static fn (): array => [ 'synced_at' => time(), 'locale' => get_locale(), 'capabilities' => array_map( Details::packed( ... ), $capabilities ) ] + $catalog );
		Catalog::forget();
	}

	/**
	 * @return array<string, string> The new pin of each held tool.
	 */
	private static function held(): array {
		$held = array_filter( Catalog::current()->tools, static fn ( Tool $tool ): bool => $tool->is_held() );
		return array_map( static fn ( Tool $tool ): string => $tool->definition['pin'], $held );
	}

	/**
	 * @param list<string> $abilities
	 */
	private static function announce( array $abilities ): void {
		if ( [] !== $abilities ) {
			$text = __( 'These tools have changed. Nobody can use them until an administrator accepts the difference.', 'selu-bridge' );
			Mail::send( [ (string) get_option( 'admin_email' ) ], __( 'Tools have changed and are held', 'selu-bridge' ), $text, implode( "\n", $abilities ), ToolsScreen::url( [ 'status' => 'held' ] ) );
		}
	}

	/**
	 * What dynamic capabilities need to list their tools. One that is new gets nothing yet.
	 *
	 * @return array<string, array{grants: object, config: object}> By installation.
	 */
	private static function terms_for_listing(): array {
		$terms = [];
		foreach ( Catalog::current()->capabilities as $capability ) {
			if ( $capability->definition['dynamic'] ) {
				// Without an unreadable one, its listing fails but the sync goes on.
				$credentials = Failure::caught( Credentials::of_site( $capability )->values( ... ) );
				$terms[ $capability->definition['installation'] ] = [
					'grants' => $capability->grants(),
					'config' => (object) ( ( is_array( $credentials ) ? $credentials : [] ) + ( $capability->chosen['settings'] ?? [] ) ),
				];
			}
		}
		return $terms;
	}

	/**
	 * Stored at first sight, so that a later manifest cannot switch its own tool on. Choices for
	 * tools that are missing stay: a manifest may be broken only for the moment.
	 *
	 * @param array<array-key, mixed> $stored
	 * @param list<Description>       $capabilities
	 * @return array<string, Chosen>
	 */
	private static function with_first_rules( array $stored, array $capabilities ): array {
		/** @var array<string, Chosen> $choices */
		$choices = $stored;
		foreach ( $capabilities as $capability ) {
			$chosen = $choices[ $capability['installation'] ] ?? [];
			// Nothing needs no grant, and from here on any request counts as growth.
			if ( [] === array_filter( $capability['requests'] ) ) {
				$chosen['grants'] ??= $capability['requests'];
			}
			foreach ( $capability['tools'] as $tool ) {
				$chosen['tools'][ $tool['name'] ] ??= Tool::first_rule( $tool );
			}
			$choices[ $capability['installation'] ] = $chosen;
		}
		return $choices;
	}
}
