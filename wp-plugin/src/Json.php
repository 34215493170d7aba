<?php

declare( strict_types=1 );

namespace SeluBridge;

use JsonException;
use SeluBridge\Json\Literal;
use SeluBridge\Json\Reader;
use stdClass;

/**
 * Encodes and decodes JSON without loss. PHP's own functions confuse {} with [] and round numbers.
 */
final class Json {
	public const READABLE = JSON_UNESCAPED_SLASHES | JSON_UNESCAPED_UNICODE;

	/**
	 * Objects become arrays, except those that would then be written as lists. What PHP cannot hold
	 * becomes a Literal.
	 *
	 * @throws JsonException If the text is not JSON.
	 */
	public static function decode( string $text ): mixed {
		return Reader::read( $text );
	}

	/**
	 * Not wp_json_encode, which silently replaces invalid UTF-8.
	 *
	 * @throws JsonException If the value has no JSON form.
	 */
	public static function encode( mixed $value, int $flags = self::READABLE ): string {
		// @mago-expect lint:use-wp-functions
		$write = static fn (): string => (string) json_encode( $value, $flags | JSON_THROW_ON_ERROR | JSON_PRESERVE_ZERO_FRACTION );
		// Any other setting cuts floats short or pads them with noise.
		$precision = (string) ini_get( 'serialize_precision' );
		if ( '-1' === $precision || ! function_exists( 'ini_set' ) ) {
			return Literal::written_by( $write );
		}
		// @mago-expect lint:no-ini-set
		ini_set( 'serialize_precision', '-1' );
		try {
			return Literal::written_by( $write );
		} finally {
			// @mago-expect lint:no-ini-set
			ini_set( 'serialize_precision', $precision );
		}
	}

	/**
	 * The value as WordPress would have decoded it: arrays all the way down.
	 */
	public static function as_arrays( mixed $value ): mixed {
		if ( $value instanceof Literal ) {
			return json_decode( $value->text, true );
		}
		return is_array( $value ) || $value instanceof stdClass ? array_map( self::as_arrays( ... ), (array) $value ) : $value;
	}
}
