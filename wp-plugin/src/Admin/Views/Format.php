<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Views;

use DateTimeImmutable;
use DateTimeZone;

/**
 * Reads a view's days and times, and writes them as the site does. They are local already, so they are held in UTC,
 * where no change of clocks shifts them.
 */
final class Format {
	public const DAY = 'Y-m-d';

	private const LONGEST_TEXT = 2000;

	public static function parse_day( string $text ): ?DateTimeImmutable {
		$day = 1 === preg_match( '/^[1-8]\d{3}-\d\d-\d\d$/D', $text ) ? DateTimeImmutable::createFromFormat( '!' . self::DAY, $text, new DateTimeZone( 'UTC' ) ) : false;
		return false !== $day && $day->format( self::DAY ) === $text ? $day : null;
	}

	/**
	 * @return int|null The minutes since midnight.
	 */
	public static function parse_time( string $text ): ?int {
		return 1 === preg_match( '/^(([01]\d|2[0-3]):[0-5]\d|24:00)$/D', $text ) ? (int) substr( $text, 0, 2 ) * 60 + (int) substr( $text, 3 ) : null;
	}

	public static function today(): DateTimeImmutable {
		return new DateTimeImmutable( current_datetime()->format( self::DAY ), new DateTimeZone( 'UTC' ) );
	}

	public static function add_days( DateTimeImmutable $day, int $days ): DateTimeImmutable {
		return new DateTimeImmutable( '@' . ( $day->getTimestamp() + $days * 86_400 ) );
	}

	/**
	 * @param string|null $format The site's own if it is left out.
	 */
	public static function day( DateTimeImmutable $day, ?string $format = null ): string {
		return (string) wp_date( $format ?? (string) get_option( 'date_format' ), $day->getTimestamp(), new DateTimeZone( 'UTC' ) );
	}

	/**
	 * @param string $weekday The format of the weekday: l, or D for short.
	 */
	public static function with_weekday( DateTimeImmutable $day, string $weekday ): string {
		$has_weekday = 1 === preg_match( '/(?<!\\\\)[lD]/', (string) get_option( 'date_format' ) );
		return ( $has_weekday ? '' : self::day( $day, $weekday ) . ', ' ) . self::day( $day );
	}

	public static function time( int $minutes ): string {
		return (string) wp_date( (string) get_option( 'time_format' ), $minutes * 60, new DateTimeZone( 'UTC' ) );
	}

	public static function cut( string $text ): string {
		return mb_strlen( $text ) > self::LONGEST_TEXT ? mb_substr( $text, 0, self::LONGEST_TEXT ) . '…' : $text;
	}

	/**
	 * Prints a column's value. One that does not fit its type is shown as it is.
	 */
	public static function print_value( string $type, string $text ): void {
		$day     = 'date' === $type ? self::parse_day( $text ) : null;
		$minutes = 'time' === $type ? self::parse_time( $text ) : null;
		// The zero in "+49 (0)30" is not dialled.
		$number = 'phone' === $type ? (string) preg_replace( [ '/^(\+[\d ]+)\(0\)/', '~[\s()/.-]~u' ], [ '$1', '' ], $text ) : '';
		if ( 1 === preg_match( '/^\+?\d{3,20}$/D', $number ) ) {
			printf( '<a href="tel:%s">%s</a>', esc_attr( $number ), esc_textarea( self::cut( $text ) ) );
		} elseif ( null !== $day ) {
			echo esc_html( self::with_weekday( $day, 'D' ) );
		} else {
			echo esc_textarea( null === $minutes ? self::cut( $text ) : self::time( $minutes ) );
		}
	}
}
