<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\CapabilityDefinition;
use SeluBridge\Catalog\Exposure;
use SeluBridge\Json;
use SeluBridge\Support\Failure;

/**
 * Reads one capability's entry in a document into the choices that the site stores.
 *
 * @phpstan-import-type StoredCapability from CapabilityDefinition
 * @phpstan-import-type Chosen from Capability
 */
final class CapabilityEntry {
	private const FLAG   = [ 'type' => 'boolean' ];
	/** @var array<string, array<string, mixed>> */
	private const GRANTS = [ 'storage' => self::FLAG, 'caller' => self::FLAG, 'site_access' => self::FLAG, 'notify' => self::FLAG, 'any_host' => self::FLAG, 'hosts' => [ 'type' => 'array' ] ];
	private const FIELDS = [ 'grants' => [ 'type' => 'object' ], 'hosts' => [ 'type' => 'object' ], 'follow' => Pins::FOLLOW, 'settings' => [ 'type' => 'object' ], 'tools' => [ 'type' => 'object' ] ];

	/** @var list<string> From its `check_settings` hook. */
	public array $warnings = [];

	private readonly string $path;

	/**
	 * @param StoredCapability $stored
	 */
	public function __construct( private readonly Capability $capability, private readonly array $stored, private readonly DocumentCheck $check ) {
		$this->path = "capabilities.{$capability->definition->id}";
	}

	/**
	 * The capability as it will be. This waits for the sidecar if a hook must check its settings.
	 */
	public function read( mixed $value ): Capability {
		$entry  = $this->check->fields( $this->path, $value, self::FIELDS );
		$chosen = [ 'follows' => $this->follows( $entry ) ] + $this->grants( $entry['grants'] ?? null );
		$hosts  = $this->check->members( "{$this->path}.hosts", $entry['hosts'] ?? null, array_keys( Hosts::FIELDS ) );
		foreach ( array_keys( Hosts::FIELDS ) as $list ) {
			$chosen[ "{$list}_hosts" ] = $this->check->attempt( "{$this->path}.hosts", static fn (): array => Hosts::checked( $list, $hosts[ $list ] ?? [] ) ) ?? [];
		}
		$chosen += $this->settings( $entry['settings'] ?? null );
		$tools   = new ToolEntries( $this->capability, $this->stored['tools'], $this->check );
		return $this->with( $chosen, $tools->read( "{$this->path}.tools", $entry['tools'] ?? null, $this->with( $chosen, [] ) ) );
	}

	/**
	 * The capability as it will be if the document has no entry for it. Its settings and hosts are kept.
	 */
	public function left_out(): Capability {
		return $this->with( [ 'follows' => false ] + $this->grants( null ), [] );
	}

	/**
	 * @param array<string, mixed>    $changes Without `grants`, they are withdrawn.
	 * @param array<array-key, mixed> $rules   Any other tool is switched off.
	 */
	private function with( array $changes, array $rules ): Capability {
		$before = $this->capability->chosen;
		$rules += array_map( static fn ( array $rule ): array => [ 'exposure' => Exposure::Off->value ] + $rule, Document::rules( $this->capability ) );
		/** @var Chosen $chosen */
		$chosen = [ 'tools' => $rules + ( $before['tools'] ?? [] ) ] + $changes + array_diff_key( $before, [ 'grants' => true ] );
		return new Capability( $this->stored, $chosen );
	}

	/**
	 * @param array<array-key, mixed> $entry
	 */
	private function follows( array $entry ): bool {
		$follows = true === ( $entry['follow'] ?? null );
		if ( $follows && ! Capability::may_follow() ) {
			$this->check->add( "{$this->path}.follow", Failure::invalid( __( 'Released tools can follow each sync only on a site whose WP_ENVIRONMENT_TYPE is local or development.', 'selu-bridge' ) ) );
		}
		return $follows;
	}

	/**
	 * @return array{grants?: array<array-key, mixed>}
	 */
	private function grants( mixed $value ): array {
		// As at a sync, a capability that asks for nothing counts as granted.
		if ( null === $value && [] !== array_filter( $this->capability->definition->requests ) ) {
			return [];
		}
		$grants = $this->check->fields( "{$this->path}.grants", $value, self::GRANTS );
		$hosts  = $this->check->attempt( "{$this->path}.grants", static fn (): array => Hosts::checked( 'hosts', $grants['hosts'] ?? [] ) );
		return [ 'grants' => [ 'hosts' => Document::sorted( $hosts ?? [] ) ] + $grants ];
	}

	/**
	 * Settings that stay as they are pass unchecked, so that an export can be applied while its capability is held.
	 *
	 * @return array<string, mixed>
	 */
	private function settings( mixed $value ): array {
		$schemas = $this->capability->definition->settings;
		$stored  = $this->capability->chosen['settings'] ?? [];
		$given   = $this->check->members( "{$this->path}.settings", $value, array_keys( $schemas ) );
		$changes = [];
		foreach ( $schemas as $name => $schema ) {
			$form = static fn ( mixed $setting ): ?string => null === $setting ? null : Json::encode( SettingValue::of( CapabilitySettings::as_text( $setting ), $schema ) );
			if ( $form( $given[ $name ] ?? null ) !== $form( $stored[ $name ] ?? null ) ) {
				$changes[ $name ] = $given[ $name ] ?? null;
			}
		}
		// A hook may rewrite what it is given, and add ids. This hash tells that the stored settings came from the given ones.
		$origin = static fn ( array $result ): string => hash( 'sha256', Json::encode( [ $given, $result ] ) );
		if ( [] === $changes || $origin( $stored ) === ( $this->capability->chosen['settings_origin'] ?? null ) ) {
			return [];
		}
		$change         = $this->check->attempt( "{$this->path}.settings", fn (): SettingsChange => SettingsChange::checked( $this->capability, $changes ) );
		$settings       = $change?->applied_to( $stored ) ?? $stored;
		$this->warnings = $change->warnings ?? [];
		return [ 'settings' => $settings, 'settings_origin' => $origin( $settings ) ];
	}
}
