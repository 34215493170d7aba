<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

use SeluBridge\Json;
use stdClass;

/**
 * Formats untrusted values as plain text in which no character is invisible.
 */
final class Readable {
	/** Controls, format characters, separators, fillers and variation selectors. */
	private const INVISIBLE = '/[^\P{C}\n\t]|[\p{Zl}\p{Zp}\x{34F}\x{115F}\x{1160}\x{180B}-\x{180F}\x{2800}\x{3164}\x{FE00}-\x{FE0F}\x{FFA0}\x{E0100}-\x{E01EF}]/u';

	/**
	 * Spells out characters that a model reads but a browser does not draw, or that reorder text.
	 */
	public static function text( string $text ): string {
		return (string) preg_replace_callback( self::INVISIBLE, static fn ( array $found ): string => trim( (string) wp_json_encode( $found[0] ), '"' ), $text );
	}

	/**
	 * A value as JSON. A string has no quotes, unless it could be mistaken for another type.
	 */
	public static function value( mixed $value ): string {
		$is_plain = is_string( $value ) && '' !== $value && trim( $value ) === $value && 'null' !== strtolower( $value ) && null === json_decode( $value );
		return self::text( $is_plain ? (string) $value : Json::encode( $value ) );
	}

	/**
	 * One line for each value, which starts with the path of its keys.
	 */
	public static function lines( mixed $value, string $path = '' ): string {
		$members = self::members( $value );
		if ( is_string( $value ) && str_contains( $value, "\n" ) ) {
			return self::text( ( '' === $path ? '' : "{$path}:\n" ) . $value );
		}
		if ( [] === $members || ( array_is_list( $members ) && array_filter( $members, is_scalar( ... ) ) === $members ) ) {
			return ( '' === $path ? '' : self::text( $path ) . ': ' ) . self::value( $value );
		}
		$lines = [];
		foreach ( $members as $key => $member ) {
			$lines[] = self::lines( $member, '' === $path ? (string) $key : "{$path} → {$key}" );
		}
		return implode( "\n", $lines );
	}

	/**
	 * @return array<array-key, mixed> Empty unless it is a list or an object.
	 */
	public static function members( mixed $value ): array {
		return is_array( $value ) || $value instanceof stdClass ? (array) $value : [];
	}

	/**
	 * Makes "Booking number" of booking_number and of bookingNumber.
	 */
	public static function key( int|string $key ): string {
		$words = preg_replace_callback( '/(?<=[a-z])[A-Z](?=[a-z])/', static fn ( array $found ): string => ' ' . strtolower( $found[0] ), (string) $key );
		return self::text( ucfirst( str_replace( '_', ' ', (string) $words ) ) );
	}

	public static function time( int $timestamp ): string {
		return (string) wp_date( (string) get_option( 'date_format' ) . ', ' . (string) get_option( 'time_format' ) . ' T', $timestamp );
	}

	public static function site_name(): string {
		$name = trim( wp_specialchars_decode( get_bloginfo( 'name' ), ENT_QUOTES ) );
		return '' === $name ? Urls::site_address() : $name;
	}

	public static function user( int $id ): string {
		$user = get_userdata( $id );
		$none = 0 === $id ? __( 'Not logged in', 'selu-bridge' ) : "#{$id}";
		return false === $user ? $none : $user->user_login;
	}
}
