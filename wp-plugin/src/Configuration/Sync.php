<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Auth\Staff;
use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\CapabilityDefinition;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\DetailPacks;
use SeluBridge\Catalog\Tool;
use SeluBridge\Ledger\Table;
use SeluBridge\Sidecar\Client;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Sidecar\SiteIdentity;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Lock;
use SeluBridge\Support\Mail;
use SeluBridge\Support\Options;
use SeluBridge\Support\Record;
use stdClass;

/**
 * Refreshes the stored catalog.
 *
 * @phpstan-import-type StoredCapability from CapabilityDefinition
 * @phpstan-import-type Chosen from Capability
 */
final class Sync {
	/** The key under which a fetched catalog notes the versions that the site had when it asked. */
	private const BASED_ON = 'based_on';
	/**
	 * @throws Failure If the sidecar gave no catalog. Nothing has changed then.
	 */
	public static function from( Connection $connection ): Catalog {
		return self::apply( self::fetch( $connection ) );
	}

	/**
	 * @return array<array-key, mixed> The sidecar's catalog, for apply().
	 */
	public static function fetch( Connection $connection ): array {
		if ( Options::are_newer() ) {
			throw Options::too_new();
		}
		$request = [
			'site'          => SiteIdentity::id(),
			'site_url'      => home_url(),
			'locale'        => get_locale(),
			'installations' => (object) self::installations(),
			'accepted'      => (object) AcceptedVersions::pins(),
		];
		return [ self::BASED_ON => self::versions() ] + ( new Client( $connection ) )->catalog( $request );
	}

	/**
	 * @param array<array-key, mixed> $catalog
	 */
	public static function apply( array $catalog ): Catalog {
		Table::install();
		/** @var list<StoredCapability> $capabilities */
		$capabilities = $catalog['capabilities'];
		// That table counts each day's mail.
		if ( [] !== array_filter( $capabilities, static fn ( array $capability ): bool => $capability['requests']['notify'] ?? false ) ) {
			Record::install();
		}
		$held = Options::locked( static fn (): ?array => self::versions() === $catalog[ self::BASED_ON ] ? self::store( array_diff_key( $catalog, [ self::BASED_ON => true ] ) ) : null );
		if ( null === $held ) {
			// The site has switched to another version meanwhile, and this catalog may describe the one before.
			return self::from( Connection::current() );
		}
		self::mail_administrator( $held );
		do_action( 'selu_bridge_synced', array_keys( Catalog::current()->tools ) );
		return Catalog::current();
	}

	/**
	 * Syncs if the sidecar has refused a pin. If many calls are refused at once, only one of them syncs.
	 *
	 * @return Failure The same one, with the advice added if it is such a refusal.
	 */
	public static function if_pin_is_stale( Failure $failure, Capability $capability, string $advice ): Failure {
		if ( 'stale_pin' !== $failure->reason ) {
			return $failure;
		}
		$sync = static function () use ( $capability ): void {
			Options::refresh();
			if ( ( Catalog::current()->capabilities[ $capability->definition->id ] ?? null )?->fingerprint() === $capability->fingerprint() ) {
				self::from( Connection::current() );
			}
		};
		Failure::caught( static fn (): mixed => Lock::hold( 'sync', $sync, 0 ) );
		return $failure->with_note( $advice );
	}

	/**
	 * @param array<array-key, mixed> $catalog
	 * @return list<string> The abilities that it holds, and that were not held for this change before.
	 */
	private static function store( array $catalog ): array {
		$held_before = self::held();
		Staff::recount();
		/** @var list<StoredCapability> $capabilities */
		$capabilities = $catalog['capabilities'];
		// Only the review screen needs the pinned texts, so they go into an option that calls do not load.
		$texts = [];
		foreach ( $capabilities as $capability ) {
			$texts[ $capability['installation'] ] = Pins::texts_in( $capability );
		}
		Options::change( Options::DEFINITIONS, static fn ( array $stored ): array => [ 'current' => $texts ] + $stored );
		Options::change( Options::CHOICES, static fn ( array $choices ): array => self::with_initial_rules( $choices, $capabilities ) );
		Options::change( Options::CATALOG, static fn (): array => [ 'synced_at' => time(), 'locale' => get_locale(), 'capabilities' => array_map( DetailPacks::packed( ... ), $capabilities ) ] + $catalog );
		array_map( AcceptedVersions::finish( ... ), Catalog::current()->capabilities );
		foreach ( Catalog::current()->capabilities as $capability ) {
			if ( $capability->follows() && $capability->is_granted() && [] !== $capability->held_tools() ) {
				Pins::accept( $capability );
			}
		}
		return array_keys( array_diff_assoc( self::held(), $held_before ) );
	}

	/**
	 * @return array<string, int> The number of each package's version that the site runs.
	 */
	private static function versions(): array {
		return array_filter( array_map( static fn ( Capability $capability ): int => $capability->definition->version['number'] ?? 0, Catalog::current()->capabilities ) );
	}

	/**
	 * @return array<string, string> The new pin of each held tool.
	 */
	private static function held(): array {
		$held = array_filter( Catalog::current()->tools, static fn ( Tool $tool ): bool => $tool->is_held() );
		return array_map( static fn ( Tool $tool ): string => $tool->definition->pin, $held );
	}

	/**
	 * @param list<string> $abilities
	 */
	private static function mail_administrator( array $abilities ): void {
		if ( [] !== $abilities ) {
			$text = __( 'These tools have changed. Nobody can use them until an administrator accepts the difference.', 'selu-bridge' );
			Mail::send( [ (string) get_option( 'admin_email' ) ], __( 'Tools have changed and are held', 'selu-bridge' ), $text, implode( "\n", $abilities ), AdminPage::Tools->url( [ 'status' => 'held' ] ) );
		}
	}

	/**
	 * The settings, which descriptions may quote, and what else dynamic capabilities need to list their tools.
	 *
	 * @return array<string, array{grants: object, config: object}> By installation.
	 */
	private static function installations(): array {
		$request = [];
		foreach ( Catalog::current()->capabilities as $capability ) {
			// If a credential is unreadable, none is sent. That capability's listing then fails, but the sync goes on.
			$credentials = $capability->definition->is_dynamic ? Failure::caught( $capability->site_credentials()->values( ... ) ) : [];
			$request[ $capability->definition->installation ] = [
				'grants' => $capability->definition->is_dynamic ? $capability->grants() : new stdClass(),
				'config' => (object) ( ( is_array( $credentials ) ? $credentials : [] ) + ( $capability->chosen['settings'] ?? [] ) ),
			];
		}
		return $request;
	}

	/**
	 * Stores a rule for each new tool, so that a later manifest cannot switch its own tool on. Rules of missing tools
	 * are kept, because a manifest may be broken only for a moment.
	 *
	 * @param array<array-key, mixed> $stored
	 * @param list<StoredCapability>  $capabilities
	 * @return array<string, Chosen>
	 */
	private static function with_initial_rules( array $stored, array $capabilities ): array {
		/** @var array<string, Chosen> $choices */
		$choices = $stored;
		foreach ( $capabilities as $capability ) {
			$chosen = $choices[ $capability['installation'] ] ?? [];
			// A capability that asks for nothing counts as granted, so any later request counts as asking for more.
			if ( [] === array_filter( $capability['requests'] ) ) {
				$chosen['grants'] ??= $capability['requests'];
			}
			foreach ( $capability['tools'] as $tool ) {
				$chosen['tools'][ $tool['name'] ] ??= Tool::initial_rule( $tool );
			}
			$choices[ $capability['installation'] ] = $chosen;
		}
		return $choices;
	}
}
