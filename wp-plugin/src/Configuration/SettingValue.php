<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use JsonException;
use SeluBridge\Json;
use SeluBridge\Support\JsonSchema;
use stdClass;

/**
 * Turns a setting's stored text into its value in a document. Equal values get the same form.
 */
final class SettingValue {
	/**
	 * @param array<array-key, mixed> $schema
	 */
	public static function of( string $text, array $schema ): mixed {
		try {
			// In a document, null brings the default back. So a stored null stays text.
			return in_array( 'string', JsonSchema::types( $schema ), true ) ? $text : self::in_order( Json::decode( $text ), $schema ) ?? $text;
		} catch ( JsonException ) {
			return $text;
		}
	}

	/**
	 * Puts each object's keys in the order of its schema, and any others after them.
	 *
	 * @param array<array-key, mixed> $schema
	 */
	private static function in_order( mixed $value, array $schema ): mixed {
		if ( ! is_array( $value ) && ! $value instanceof stdClass ) {
			return $value;
		}
		$members = [];
		foreach ( (array) $value as $key => $member ) {
			$members[ $key ] = self::in_order( $member, JsonSchema::member( $schema, $key ) );
		}
		if ( is_array( $value ) && array_is_list( $value ) ) {
			return $members;
		}
		ksort( $members, SORT_STRING );
		return (object) array_replace( array_intersect_key( (array) ( $schema['properties'] ?? [] ), $members ), $members );
	}
}
