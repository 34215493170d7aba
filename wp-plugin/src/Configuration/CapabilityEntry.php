<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\CapabilityDefinition;
use SeluBridge\Catalog\Exposure;
use SeluBridge\Catalog\Tool;
use SeluBridge\Json;
use SeluBridge\Support\Failure;

/**
 * Reads one capability's entry in a document into the choices that the site stores.
 *
 * @phpstan-import-type StoredCapability from CapabilityDefinition
 * @phpstan-import-type Chosen from Capability
 */
final class CapabilityEntry {
	private const GRANT  = [ 'type' => 'boolean' ];
	private const GRANTS = [ 'storage' => self::GRANT, 'caller' => self::GRANT, 'site_access' => self::GRANT, 'notify' => self::GRANT, 'any_host' => self::GRANT, 'hosts' => Hosts::FIELDS['added'] ];
	private const FIELDS = [ 'grants' => [ 'type' => 'object' ], 'hosts' => [ 'type' => 'object' ], 'follow' => Pins::FOLLOW, 'settings' => [ 'type' => 'object' ], 'tools' => [ 'type' => 'object' ] ];
	private const RULE   = ToolRules::FIELDS + [ 'pin' => [ 'type' => 'string', 'maxLength' => 64 ] ];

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
		return $this->with( $chosen, $this->rules( $entry['tools'] ?? null, $this->with( $chosen, [] ) ) );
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
			$form = static fn ( mixed $setting ): ?string => null === $setting ? null : Json::encode( Document::setting( CapabilitySettings::as_text( $setting ), $schema ) );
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

	/**
	 * @param Capability $after With its new grants.
	 * @return array<array-key, mixed> By the tools' names.
	 */
	private function rules( mixed $value, Capability $after ): array {
		$served = array_column( $this->stored['tools'], null, 'name' );
		$rules  = [];
		foreach ( $this->check->members( "{$this->path}.tools", $value, Document::awaits_tools( $after ) ? null : array_keys( $served ) ) as $name => $given ) {
			$tool    = $served[ $name ] ?? null;
			$initial = null === $tool ? [ 'roles' => [ 'administrator' ], 'confirm' => 'caller' ] : Tool::initial_rule( $tool );
			$rule    = $this->rule( "{$this->path}.tools.{$name}", $given ) + [ 'exposure' => Exposure::Off->value ] + $initial;
			$before  = $this->capability->chosen['tools'][ $name ] ?? [];
			// Without a pin, a document accepts nothing, and leaves a release as it is.
			$accepted    = Exposure::Released->value === ( $before['exposure'] ?? null ) ? $before['pin'] ?? null : null;
			$rule['pin'] = $rule['pin'] ?? $accepted;
			// The next sync would accept it anyway.
			if ( $rule['pin'] !== $accepted && null !== $tool && $after->follows() && $after->is_granted() ) {
				$rule['pin'] = $tool['pin'];
			}
			$rules[ $name ] = $rule;
		}
		return $rules;
	}

	/**
	 * @return array<array-key, mixed>
	 */
	private function rule( string $path, mixed $value ): array {
		$given = $this->check->fields( $path, $value, self::RULE );
		$roles = array_key_exists( 'roles', $given ) ? [ 'roles' => $this->check->roles( "{$path}.roles", $given['roles'] ), 'reviewed' => true ] : [];
		$this->check->members( "{$path}.rate_limit", $given['rate_limit'] ?? null, array_keys( ToolRules::FIELDS['rate_limit']['properties'] ) );
		return $roles + ToolRules::checked( array_diff_key( $given, [ 'roles' => true, 'pin' => true ] ) ) + $given;
	}
}
