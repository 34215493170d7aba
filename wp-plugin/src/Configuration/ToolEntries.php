<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Exposure;
use SeluBridge\Catalog\Tool;
use SeluBridge\Catalog\ToolDefinition;

/**
 * Reads a capability's `tools` in a document into the rules that the site stores.
 *
 * @phpstan-import-type StoredTool from ToolDefinition
 */
final class ToolEntries {
	/**
	 * @param list<StoredTool> $served
	 */
	public function __construct( private readonly Capability $before, private readonly array $served, private readonly DocumentCheck $check ) {
	}

	/**
	 * @param Capability $after With its new grants.
	 * @return array<array-key, mixed> By the tools' names.
	 */
	public function read( string $path, mixed $value, Capability $after ): array {
		$served = array_column( $this->served, null, 'name' );
		$tools  = array_combine( array_keys( $served ), $this->before->tools );
		$rules  = [];
		foreach ( $this->check->members( $path, $value, Document::awaits_tools( $after ) ? null : array_keys( $served ) ) as $name => $given ) {
			$tool    = $served[ $name ] ?? null;
			$initial = null === $tool ? [ 'roles' => [ 'administrator' ], 'confirm' => 'caller' ] : Tool::initial_rule( $tool );
			$rule    = $this->rule( "{$path}.{$name}", $given ) + [ 'exposure' => Exposure::Off->value ] + $initial;
			if ( array_key_exists( $name, $tools ) ) {
				$this->check->attempt( "{$path}.{$name}", static fn () => ToolRules::check_visitors( $tools[ $name ], $rule ) );
			}
			$before = $this->before->chosen['tools'][ $name ] ?? [];
			// Without a pin, a document accepts nothing, and leaves a release as it is.
			$accepted      = Exposure::Released->value === ( $before['exposure'] ?? null ) ? $before['pin'] ?? null : null;
			$rule['pin'] ??= $accepted;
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
		$given = $this->check->fields( $path, $value, [ ...ToolRules::FIELDS, 'pin' => [ 'type' => 'string', 'maxLength' => 64 ] ] );
		$roles = array_key_exists( 'roles', $given ) ? [ 'roles' => $this->check->roles( "{$path}.roles", $given['roles'] ), 'reviewed' => true ] : [];
		$this->check->members( "{$path}.rate_limit", $given['rate_limit'] ?? null, array_keys( ToolRules::FIELDS['rate_limit']['properties'] ) );
		return $roles + ToolRules::checked( array_diff_key( $given, [ 'roles' => true, 'pin' => true ] ) ) + $given;
	}
}
