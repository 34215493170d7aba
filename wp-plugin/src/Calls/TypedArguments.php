<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use JsonException;
use SeluBridge\Json;
use SeluBridge\Support\Failure;

/**
 * Reads arguments that a person has written as JSON.
 */
final class TypedArguments {

	public static function decoded( string $label, string $text ): mixed {
		try {
			return Json::decode( $text );
		} catch ( JsonException $error ) {
			/* translators: 1: A field's label, 2: PHP's error message. */
			throw Failure::invalid( sprintf( __( '%1$s is not valid JSON: %2$s.', 'selu-bridge' ), $label, $error->getMessage() ) );
		}
	}

	/**
	 * All of a call's arguments.
	 */
	public static function read( string $text ): mixed {
		$arguments = self::decoded( __( 'Arguments', 'selu-bridge' ), $text );
		return str_starts_with( ltrim( $text ), '{' ) ? $arguments : throw Failure::invalid( __( 'The arguments must be one JSON object.', 'selu-bridge' ) );
	}
}
