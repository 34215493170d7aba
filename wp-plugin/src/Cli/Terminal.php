<?php

declare( strict_types=1 );

namespace SeluBridge\Cli;

use SeluBridge\Support\Readable;
use WP_CLI;

/**
 * Prints messages. Whatever a capability or a user wrote in them stays text, and controls no terminal.
 */
final class Terminal {

	public static function text( string $text ): string {
		return Readable::text( wp_scrub_utf8( $text ) );
	}

	/**
	 * Also spells out line breaks and tabs, so that a value cannot pass for another row.
	 */
	public static function one_line( string $text ): string {
		return strtr( self::text( $text ), [ "\n" => '\n', "\t" => '\t' ] );
	}

	public static function lines( string ...$lines ): void {
		foreach ( $lines as $line ) {
			WP_CLI::line( self::one_line( $line ) );
		}
	}

	/**
	 * Prints someone else's lines, indented.
	 */
	public static function quote( string $text ): void {
		if ( '' !== $text ) {
			WP_CLI::line( '    ' . str_replace( "\n", "\n    ", self::text( rtrim( $text, "\n" ) ) ) );
		}
	}

	public static function success( string $message ): void {
		WP_CLI::success( self::one_line( $message ) );
	}

	public static function warn( string ...$messages ): void {
		foreach ( $messages as $message ) {
			WP_CLI::warning( self::one_line( Remedies::added_to( $message ) ) );
		}
	}

	public static function time( int|float|null $timestamp ): ?string {
		return null === $timestamp ? null : (string) wp_date( 'c', (int) $timestamp );
	}
}
