<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Json;
use SeluBridge\Support\Readable;
use stdClass;

/**
 * Compares two parts of a document.
 */
final class Differences {
	private const SHORT_PIN = 12;

	/**
	 * @return list<string> A line for each value that differs, such as `settings.sign_in: false → true`.
	 */
	public static function between( mixed $before, mixed $after, string $path ): array {
		if ( Json::encode( $before ) === Json::encode( $after ) ) {
			return [];
		}
		if ( ! self::has_parts( $before ) || ! self::has_parts( $after ) ) {
			return [ Readable::text( trim( Json::encode( $path ), '"' ) . ': ' . self::shown( $before, $path ) . ' → ' . self::shown( $after, $path ) ) ];
		}
		[ $old, $new, $lines ] = [ Readable::members( $before ), Readable::members( $after ), [] ];
		foreach ( array_keys( $new + $old ) as $key ) {
			array_push( $lines, ...self::between( $old[ $key ] ?? null, $new[ $key ] ?? null, "{$path}.{$key}" ) );
		}
		// A member that is null and one that is missing look alike above.
		return [] === $lines ? self::between( Json::encode( $before ), Json::encode( $after ), $path ) : $lines;
	}

	/**
	 * A list of plain values is shown whole.
	 */
	private static function has_parts( mixed $value ): bool {
		return $value instanceof stdClass || ( is_array( $value ) && array_values( array_filter( $value, is_scalar( ... ) ) ) !== $value );
	}

	private static function shown( mixed $value, string $path ): string {
		return match ( true ) {
			null === $value                                                       => __( 'not set', 'selu-bridge' ),
			is_string( $value ) && 1 === preg_match( '/\.tools\..+\.pin$/D', $path ) => Json::encode( mb_substr( $value, 0, self::SHORT_PIN ) . '…' ),
			default                                                               => Json::encode( $value ),
		};
	}
}
