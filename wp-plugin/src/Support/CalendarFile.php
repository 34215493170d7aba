<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

/**
 * Writes an invitation for one reader as iCalendar (RFC 5545 and 5546). A later one with the same id and a higher
 * sequence replaces it in their calendar.
 *
 * @phpstan-type Event array{id: string, sequence: int, title: string, start: string, end: string, cancelled: bool}
 */
final class CalendarFile {
	private const LINE_BYTES = 74;

	/**
	 * @param Event $event
	 */
	public static function of( array $event, string $reader ): string {
		$host  = (string) wp_parse_url( network_home_url(), PHP_URL_HOST );
		$time  = static fn ( string $text ): string => gmdate( 'Ymd\THis\Z', (int) strtotime( $text ) );
		$lines = [
			'BEGIN:VCALENDAR',
			'VERSION:2.0',
			'PRODID:-//Selu Bridge//EN',
			'METHOD:' . ( $event['cancelled'] ? 'CANCEL' : 'REQUEST' ),
			'BEGIN:VEVENT',
			'UID:' . self::text( $event['id'] ),
			"SEQUENCE:{$event['sequence']}",
			'DTSTAMP:' . $time( 'now' ),
			'DTSTART:' . $time( $event['start'] ),
			'DTEND:' . $time( $event['end'] ),
			'SUMMARY:' . self::text( $event['title'] ),
			'LOCATION:' . self::text( Readable::site_name() ),
			'STATUS:' . ( $event['cancelled'] ? 'CANCELLED' : 'CONFIRMED' ),
			// Calendars accept an update only from the organizer, so this is the address that WordPress sends from.
			'ORGANIZER:mailto:' . sanitize_email( (string) apply_filters( 'wp_mail_from', 'wordpress@' . (string) preg_replace( '/^www\./', '', $host ) ) ),
			'ATTENDEE;PARTSTAT=ACCEPTED;RSVP=FALSE:mailto:' . sanitize_email( $reader ),
			'END:VEVENT',
			'END:VCALENDAR',
		];
		return implode( "\r\n", array_map( self::folded( ... ), $lines ) ) . "\r\n";
	}

	private static function text( string $text ): string {
		return strtr( Readable::text( $text ), [ '\\' => '\\\\', ';' => '\;', ',' => '\,', "\n" => '\n' ] );
	}

	/**
	 * Breaks a long line between characters, never inside one.
	 */
	private static function folded( string $line ): string {
		$parts = [];
		preg_match_all( '/.{1,' . self::LINE_BYTES . '}(?![\x80-\xBF])/s', $line, $parts );
		return implode( "\r\n ", $parts[0] );
	}
}
