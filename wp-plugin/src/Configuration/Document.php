<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Auth\Staff;
use SeluBridge\Catalog\AssistantUse;
use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Exposure;
use SeluBridge\Catalog\Tool;
use SeluBridge\Json;

/**
 * All that an administrator has decided, as JSON. The same decisions give the same bytes on every site.
 *
 * @phpstan-import-type Rule from Tool
 */
final class Document {
	public const FORMAT    = 1;
	public const MAX_BYTES = 2 * 1024 * 1024;
	public const FIELDS    = [
		'format'       => [ 'type' => 'integer', 'description' => 'The number of the document’s format.' ],
		'settings'     => [ 'type' => 'object', 'description' => 'The site’s settings.' ],
		'staff_roles'  => [ 'type' => 'array', 'items' => [ 'type' => 'string' ], 'description' => 'The roles that are staff.' ],
		'capabilities' => [ 'type' => 'object', 'description' => 'By id, each one’s grants, hosts, follow, settings and tools.' ],
	];

	public static function export(): string {
		return Json::encode( self::of_site(), Json::READABLE | JSON_PRETTY_PRINT ) . "\n";
	}

	/**
	 * @return array{format: int, settings: array<string, int|bool|string>, staff_roles: list<string>, capabilities: object}
	 */
	public static function of_site(): array {
		return [
			'format'       => self::FORMAT,
			'settings'     => Preferences::all(),
			'staff_roles'  => self::sorted( StaffRoles::chosen() ),
			'capabilities' => self::by_name( array_map( self::of_capability( ... ), Catalog::current()->capabilities ) ),
		];
	}

	/**
	 * @return array<string, mixed>
	 */
	public static function of_capability( Capability $capability ): array {
		[ $chosen, $definition ] = [ $capability->chosen, $capability->definition ];
		$grants                  = $chosen['grants'] ?? ( $capability->is_granted() ? [] : null );
		$settings                = [];
		foreach ( array_intersect_key( $chosen['settings'] ?? [], $definition->settings ) as $name => $text ) {
			$settings[ $name ] = SettingValue::of( $text, $definition->settings[ $name ] );
		}
		return [
			'grants'   => null === $grants ? null : self::by_name( array_filter( $grants ) ),
			'hosts'    => array_map( self::sorted( ... ), Hosts::of( $capability ) ),
			'follow'   => $capability->follows(),
			'settings' => self::by_name( $settings ),
			'tools'    => self::by_name( array_map( self::of_rule( ... ), self::rules( $capability ) ) ),
		];
	}

	/**
	 * Whether it has not listed its tools yet. For that it may need a grant, a setting or a credential.
	 */
	public static function awaits_tools( Capability $capability ): bool {
		return $capability->definition->is_dynamic && [] === $capability->tools;
	}

	/**
	 * @return array<array-key, Rule> The rules that a document covers, by their tools' names.
	 */
	public static function rules( Capability $capability ): array {
		$names     = array_map( static fn ( Tool $tool ): string => $tool->definition->name, $capability->tools );
		$in_effect = static fn ( Tool $tool ): array => array_intersect_key( [ 'assistant' => AssistantUse::of( $tool )->value ], $tool->rule ) + $tool->rule;
		/** @var array<array-key, Rule> */
		return self::awaits_tools( $capability ) ? $capability->chosen['tools'] ?? [] : array_combine( $names, array_map( $in_effect, $capability->tools ) );
	}

	/**
	 * The plugin's own role counts even before the site has it, because a document can add it.
	 */
	public static function knows_role( string $role ): bool {
		return Staff::ROLE === $role || wp_roles()->is_role( $role );
	}

	/**
	 * @param array<array-key, string> $names
	 * @return list<string>
	 */
	public static function sorted( array $names ): array {
		$names = array_unique( $names );
		sort( $names, SORT_STRING );
		return $names;
	}

	/**
	 * Leaves out what nobody has chosen, and roles that the site no longer has.
	 *
	 * @param Rule $rule
	 * @return array<string, mixed>
	 */
	private static function of_rule( array $rule ): array {
		$has_roles = ( $rule['reviewed'] ?? false ) || 'administrator' !== implode( ',', $rule['roles'] );
		$limit     = $rule['rate_limit'] ?? null;
		$parts     = [
			'exposure'            => $rule['exposure'],
			'roles'               => $has_roles ? self::sorted( array_filter( $rule['roles'], self::knows_role( ... ) ) ) : null,
			'confirm'             => $rule['confirm'] ?? 'none',
			'description'         => $rule['description'] ?? null,
			'rate_limit'          => null === $limit ? null : self::by_name( $limit ),
			'deduplicate_seconds' => $rule['deduplicate_seconds'] ?? null,
			'email_staff'         => $rule['email_staff'] ?? null,
			'assistant'           => AssistantUse::Off->value === ( $rule['assistant'] ?? null ) ? null : $rule['assistant'] ?? null,
			'pin'                 => Exposure::Released->value === $rule['exposure'] ? $rule['pin'] ?? null : null,
		];
		return array_filter( $parts, static fn ( mixed $part ): bool => ! in_array( $part, [ null, false, '' ], true ) );
	}

	/**
	 * @param array<array-key, mixed> $members
	 */
	private static function by_name( array $members ): object {
		ksort( $members, SORT_STRING );
		return (object) $members;
	}
}
