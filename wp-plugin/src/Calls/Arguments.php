<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use JsonException;
use SeluBridge\Json;
use SeluBridge\Json\Slices;
use SeluBridge\Support\Failure;
use SeluBridge\Support\JsonSchema;

/**
 * Converts an ability's input to JSON without losing what PHP's decoding changes, such as {} and large numbers.
 */
final class Arguments {
	/** Where the arguments are in the body of our route, core's route, an MCP call and the adapter's default server. */
	private const PATHS = [ [], [ 'input' ], [ 'params', 'arguments' ], [ 'params', 'arguments', 'parameters' ] ];

	/**
	 * @param array<string, mixed> $schema
	 */
	public static function to_json( mixed $input, array $schema, string $body ): string {
		if ( null === $input || [] === $input ) {
			return '{}';
		}
		try {
			return self::as_sent( $input, $body ) ?? Json::encode( self::with_objects( $input, $schema ) );
		} catch ( JsonException $error ) {
			/* translators: %s: PHP's error message. */
			throw new Failure( 'invalid_arguments', sprintf( __( 'The arguments cannot be written as JSON: %s.', 'selu-bridge' ), $error->getMessage() ), 400 );
		}
	}

	/**
	 * The arguments exactly as they were sent, or null if the body lacks them or a filter has changed the input.
	 *
	 * @throws Failure If a batch has several calls that differ as JSON but decode to the same PHP value.
	 */
	private static function as_sent( mixed $input, string $body ): ?string {
		// Adapter 0.6 takes a list of calls.
		$messages = str_starts_with( ltrim( $body ), '[' ) ? Slices::members( $body ) : [ $body ];
		$found    = [];
		foreach ( $messages as $message ) {
			$found[] = self::find( $input, $message );
		}
		$found = array_unique( array_filter( $found ) );
		if ( count( $found ) > 1 ) {
			throw new Failure( 'invalid_arguments', __( 'This batch has calls whose arguments PHP cannot tell apart. Send them one at a time.', 'selu-bridge' ), 400 );
		}
		return array_pop( $found );
	}

	private static function find( mixed $input, string $message ): ?string {
		foreach ( self::PATHS as $path ) {
			$sent = Slices::at( $message, $path );
			if ( json_decode( $sent, true ) === $input ) {
				return $sent;
			}
		}
		return null;
	}

	/**
	 * For input from PHP: turns an array into an object where the schema wants one, so that [] becomes {}.
	 *
	 * @param array<array-key, mixed> $schema
	 */
	private static function with_objects( mixed $value, array $schema ): mixed {
		if ( ! is_array( $value ) ) {
			return $value;
		}
		$members = [];
		foreach ( $value as $key => $member ) {
			$members[ $key ] = self::with_objects( $member, JsonSchema::member( $schema, $key ) );
		}
		$types = JsonSchema::types( $schema );
		return array_is_list( $members ) && in_array( 'object', $types, true ) && ! in_array( 'array', $types, true ) ? (object) $members : $members;
	}
}
