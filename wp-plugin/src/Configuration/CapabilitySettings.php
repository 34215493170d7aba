<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Catalog\Capability;
use SeluBridge\Json;
use SeluBridge\Support\Failure;
use SeluBridge\Support\JsonSchema;
use SeluBridge\Support\PastedText;
use stdClass;

/**
 * A capability's settings for this site. They are stored as the strings that it receives.
 */
final class CapabilitySettings {
	/**
	 * @return array<string, string> The values in effect, including defaults.
	 */
	public static function of( Capability $capability ): array {
		$texts = [];
		foreach ( $capability->definition->settings as $name => $rule ) {
			$texts[ $name ] = $capability->chosen['settings'][ $name ] ?? self::as_text( $rule['default'] ?? '' );
		}
		return $texts;
	}

	public static function as_text( mixed $value ): string {
		return is_string( $value ) ? $value : Json::encode( $value );
	}

	/**
	 * Checks a value so that the form can refuse it at once. The sidecar checks the full schema at each call.
	 *
	 * @param array<string, mixed> $rule
	 */
	public static function checked( string $label, array $rule, mixed $given ): string {
		$types = JsonSchema::types( $rule );
		// WordPress reads {} as [].
		$text    = [] === $given && ! in_array( 'array', $types, true ) ? '{}' : PastedText::trim( self::as_text( $given ) );
		$is_text = in_array( 'string', $types, true ) && is_scalar( $given );
		$value   = $is_text ? $text : json_decode( $text );
		$verdict = rest_validate_value_from_schema( Json::as_arrays( $value ), $rule, $label );
		if ( is_wp_error( $verdict ) ) {
			$fault = 'rest_invalid_pattern' === $verdict->get_error_code()
				/* translators: 1: A setting's name, 2: Its value. */
				? sprintf( __( '%1$s cannot be “%2$s”.', 'selu-bridge' ), $label, $text )
				: $verdict->get_error_message();
			throw Failure::invalid( trim( $fault . ' ' . (string) ( $rule['description'] ?? '' ) ) );
		}
		if ( ( null === $value && 'null' !== $text ) || ! self::has_its_types( $value, $rule ) ) {
			/* translators: 1: A setting's name, 2: Its value. */
			throw Failure::invalid( sprintf( __( '%1$s cannot be “%2$s”.', 'selu-bridge' ), $label, $text ) );
		}
		return $text;
	}

	/**
	 * WordPress takes "4" for a number and 1 for true, but the sidecar does not.
	 *
	 * @param array<array-key, mixed> $rule
	 */
	private static function has_its_types( mixed $value, array $rule ): bool {
		$fitting = match ( true ) {
			is_int( $value )           => [ 'integer', 'number' ],
			is_float( $value )         => floor( $value ) === $value ? [ 'integer', 'number' ] : [ 'number' ],
			$value instanceof stdClass => [ 'object' ],
			default                    => [ strtolower( gettype( $value ) ) ],
		};
		foreach ( is_scalar( $value ) ? [] : (array) $value as $key => $member ) {
			$inner = is_array( $value ) ? $rule['items'] ?? [] : ( (array) ( $rule['properties'] ?? [] ) )[ $key ] ?? $rule['additionalProperties'] ?? [];
			if ( ! self::has_its_types( $member, (array) $inner ) ) {
				return false;
			}
		}
		return [] === JsonSchema::types( $rule ) || [] !== array_intersect( $fitting, JsonSchema::types( $rule ) );
	}
}
