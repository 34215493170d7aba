<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

/**
 * Reads the parts of a JSON Schema that the plugin needs.
 */
final class JsonSchema {
	/**
	 * @param array<array-key, mixed> $schema
	 * @return array<array-key, mixed>
	 */
	public static function types( array $schema ): array {
		return (array) ( $schema['type'] ?? [] );
	}

	/**
	 * The schema of one property or item.
	 *
	 * @param array<array-key, mixed> $schema
	 * @return array<array-key, mixed>
	 */
	public static function member( array $schema, int|string $key ): array {
		/** @var array{properties?: array<array-key, mixed>, items?: mixed, additionalProperties?: mixed} $schema */
		$member = $schema['properties'][ $key ] ?? ( is_int( $key ) ? $schema['items'] ?? null : null ) ?? $schema['additionalProperties'] ?? [];
		return is_array( $member ) ? $member : [];
	}
}
