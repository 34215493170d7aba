<?php

declare( strict_types=1 );

namespace SeluBridge\Json;

use JsonException;
use SeluBridge\Json;
use stdClass;

/**
 * Decodes JSON without loss. It replaces what json_decode would alter with markers, decodes to arrays, and then
 * restores the marked values. Decoding to objects would take twice the memory, and refuses some keys.
 */
final class Reader {
	/** Outside strings: an object that could pass for a list, or a number that may not fit. */
	private const AT_RISK = '/
		"[^"]*+" (*SKIP)(*FAIL)
		| \{ [ \t\r\n]*+ (?: \} (?!\s*+:) | (?="(?:0|\\\\u0030)") )
		| (?= -?[\d.]{16} | -?[\d.]++[eE][+-]?\d{3} | -0(?![.eE]) )
			-?(?:0|[1-9]\d*+) (?:\.\d++)?+ (?:[eE][+-]?\d++)?+ (?!\s*+:)
		| [-\d][-+.\deE]*+ (*SKIP)(*FAIL)
	/x';

	/** Below this length, no text can matter to the memory limit. */
	private const SMALL_BYTES = 65_536;
	private const FEW_MEMBERS = 100;

	private static ?string $mark = null;

	/**
	 * A random marker. No data can contain it, because it never leaves this process.
	 */
	public static function mark(): string {
		return self::$mark ??= 'm' . bin2hex( random_bytes( 12 ) );
	}

	/**
	 * @throws JsonException If the text is not JSON.
	 */
	public static function read( string $text ): mixed {
		if ( self::fits_in_memory( $text ) ) {
			return self::whole( $text );
		}
		// Too large to decode whole: decode the top-level keys, and leave each large member as a Literal.
		$members = [];
		foreach ( Slices::members( $text ) as $key => $member ) {
			if ( is_int( $key ) || count( $members ) >= self::FEW_MEMBERS ) {
				return new Literal( $text );
			}
			$members[ $key ] = self::fits_in_memory( $member ) ? self::whole( $member ) : new Literal( $member );
		}
		return $members;
	}

	/**
	 * Whether the free memory holds this many decoded copies. Two bytes of JSON can become an array of 400 bytes.
	 */
	public static function fits_in_memory( string $text, int $copies = 2 ): bool {
		$limit = strlen( $text ) < self::SMALL_BYTES ? 0 : wp_convert_hr_to_bytes( (string) ini_get( 'memory_limit' ) );
		if ( $limit <= 0 ) {
			return true;
		}
		$strings = 0;
		$frame   = (string) preg_replace( '/"[^"]*+"/', '', self::with_plain_strings( $text ), count: $strings );
		$needed  = ( 32 * $strings ) + ( 48 * substr_count( $frame, ',' ) ) + ( 400 * ( substr_count( $frame, '{' ) + substr_count( $frame, '[' ) ) );
		return $needed < max( MB_IN_BYTES, ( $limit - memory_get_usage() ) / $copies );
	}

	/**
	 * @throws JsonException If the text is not JSON.
	 */
	private static function whole( string $text ): mixed {
		$marks = 0;
		$text  = (string) preg_replace_callback( self::AT_RISK, static fn ( array $found ): string => self::marked( (string) $found[0] ), self::with_plain_strings( $text ), count: $marks );
		$value = json_decode( $text, true, flags: JSON_THROW_ON_ERROR );
		if ( $marks > 0 ) {
			self::restore( $value, self::mark() );
		}
		return $value;
	}

	/**
	 * Rewrites escaped quotes as \u0022, so that a pattern can skip a string of any length in one step.
	 */
	private static function with_plain_strings( string $text ): string {
		return strtr( $text, [ '\\\\' => '\\\\', '\\"' => '\\u0022' ] );
	}

	private static function marked( string $piece ): string {
		$mark = self::mark();
		if ( '{' === $piece[0] ) {
			return str_ends_with( $piece, '}' ) ? "\"{$mark}\"" : "{\"{$mark}\":0,";
		}
		if ( '-0' === $piece ) {
			return '0';
		}
		return self::is_exact( $piece ) ? $piece : "\"{$mark}{$piece}\"";
	}

	/**
	 * Whether PHP would write the same number again, if perhaps in another notation.
	 */
	private static function is_exact( string $number ): bool {
		$value = json_decode( $number );
		if ( ! is_float( $value ) ) {
			return true;
		}
		return false !== strpbrk( $number, '.eE' ) && is_finite( $value ) && self::digits( Json::encode( $value ) ) === self::digits( $number );
	}

	private static function digits( string $number ): string {
		return trim( str_replace( '.', '', substr( $number, 0, strcspn( $number, 'eE' ) ) ), '-0' );
	}

	/**
	 * Works in place, so that a large value is never held twice.
	 */
	private static function restore( mixed &$value, string $mark ): void {
		if ( is_string( $value ) && str_starts_with( $value, $mark ) ) {
			$value = $mark === $value ? new stdClass() : new Literal( substr( $value, strlen( $mark ) ) );
		} elseif ( is_array( $value ) ) {
			$is_object = array_key_exists( $mark, $value );
			if ( $is_object ) {
				unset( $value[ $mark ] );
			}
			foreach ( array_keys( $value ) as $key ) {
				$member        = $value[ $key ];
				$value[ $key ] = null;
				self::restore( $member, $mark );
				$value[ $key ] = $member;
			}
			$value = $is_object && array_is_list( $value ) ? (object) $value : $value;
		}
	}
}
