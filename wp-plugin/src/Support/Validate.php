<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

/**
 * Checks what an administrator sends. Each failure names the field, its value and what is allowed.
 */
final class Validate {
	/**
	 * Checks an object's keys and values against the schemas that its REST route declares.
	 *
	 * @param array<array-key, mixed>             $values
	 * @param array<string, array<string, mixed>> $schemas By key.
	 */
	public static function fields( array $values, array $schemas ): void {
		foreach ( $values as $key => $value ) {
			self::value( (string) $key, $value, $schemas[ $key ] ?? throw self::not_one_of( 'key', $key, array_keys( $schemas ) ) );
		}
	}

	/**
	 * Converts nothing, so "5" is not an integer. A list is left for the caller to check.
	 *
	 * @param array<array-key, mixed> $schema
	 */
	public static function value( string $field, mixed $value, array $schema ): void {
		$types = JsonSchema::types( $schema );
		if ( null === $value && in_array( 'null', $types, true ) ) {
			return;
		}
		/** @var array{enum?: list<string>, minimum?: int, maximum?: int, maxLength?: int, properties?: array<string, array<string, mixed>>} $schema */
		[ $least, $most, $longest ] = [ $schema['minimum'] ?? PHP_INT_MIN, $schema['maximum'] ?? PHP_INT_MAX, $schema['maxLength'] ?? PHP_INT_MAX ];
		$allowed                    = match ( true ) {
			array_key_exists( 'enum', $schema ) => in_array( $value, $schema['enum'], true ) ? null : $schema['enum'],
			'boolean' === $types[0]             => is_bool( $value ) ? null : [ 'true', 'false' ],
			'integer' === $types[0]             => is_int( $value ) && $value >= $least && $value <= $most ? null : [ "{$least}–{$most}" ],
			default                             => null,
		};
		if ( null !== $allowed ) {
			throw self::not_one_of( $field, $value, $allowed );
		}
		if ( 'string' === $types[0] && ( ! is_string( $value ) || mb_strlen( $value ) > $longest ) ) {
			/* translators: 1: A field's name, 2: A number of characters. */
			throw Failure::invalid( sprintf( __( '%1$s: must be text of at most %2$d characters.', 'selu-bridge' ), $field, $longest ) );
		}
		foreach ( $schema['properties'] ?? [] as $key => $member ) {
			self::value( "{$field}.{$key}", ( (array) $value )[ $key ] ?? null, $member );
		}
	}

	/**
	 * @param list<array-key> $allowed
	 */
	public static function not_one_of( string $field, mixed $value, array $allowed ): Failure {
		/* translators: 1: A field's name, 2: Its value, 3: A list of values. */
		$message = __( '%1$s: got %2$s; allowed are %3$s.', 'selu-bridge' );
		return Failure::invalid( sprintf( $message, $field, (string) wp_json_encode( $value, JSON_UNESCAPED_UNICODE ), implode( ', ', $allowed ) ) );
	}
}
