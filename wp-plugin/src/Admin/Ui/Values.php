<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Ui;

use SeluBridge\Support\Readable;
use SeluBridge\Support\Urls;

/**
 * Prints arguments and results: a list of records as a table, and an object as names and values.
 */
final class Values {

	private const MAX_ROWS    = 500;
	private const MAX_COLUMNS = 20;
	private const MAX_DEPTH   = 3;

	public static function render( mixed $value, int $depth = 0 ): void {
		$members = Readable::members( $value );
		$records = is_array( $value ) && array_is_list( $value ) ? array_map( Readable::members( ... ), array_slice( $value, 0, self::MAX_ROWS ) ) : [];
		$columns = array_keys( array_replace( [], ...$records ) );
		if ( [] === $members || $depth > self::MAX_DEPTH ) {
			printf( '<span class="selu-bridge-value">%s</span>', esc_textarea( self::cell( $value ) ) );
		} elseif ( self::is_file( $members ) ) {
			printf( '<a href="%s">%s</a>', esc_url( (string) $members['url'] ), esc_textarea( Readable::value( $members['filename'] ?? $members['artifact_id'] ) ) );
		} elseif ( [] === $records || ( [] !== $columns && self::is_file( $records[0] ) ) ) {
			self::render_members( $members, $depth );
		} elseif ( in_array( [], $records, true ) || count( $columns ) > self::MAX_COLUMNS ) {
			printf( '<span class="selu-bridge-value">%s</span>', esc_textarea( self::cell( $value ) ) );
		} else {
			$row = static fn ( array $record ): array => array_map( static fn ( int|string $key ): string => self::cell( $record[ $key ] ?? null ), $columns );
			self::table( array_map( Readable::key( ... ), $columns ), array_map( $row, $records ) );
			self::mention_rest( count( $members ) );
		}
	}

	/**
	 * @param list<string>                   $headings
	 * @param array<array-key, list<string>> $rows     Plain text.
	 */
	public static function table( array $headings, array $rows ): void {
		self::open_table( $headings );
		foreach ( $rows as $row ) {
			printf( '<tr><td>%s</td></tr>', implode( '</td><td>', array_map( esc_textarea( ... ), $row ) ) );
		}
		self::close_table();
	}

	/**
	 * @param list<string> $headings
	 */
	public static function open_table( array $headings ): void {
		// Focusable, so that a keyboard can scroll it.
		echo '<div class="selu-bridge-scroll" tabindex="0"><table class="widefat striped"><thead><tr>';
		foreach ( $headings as $heading ) {
			printf( '<th scope="col">%s</th>', esc_textarea( $heading ) );
		}
		echo '</tr></thead><tbody>';
	}

	public static function close_table(): void {
		echo '</tbody></table></div>';
	}

	/**
	 * @param array<string, string> $facts Plain text, by name. Empty ones are left out.
	 */
	public static function facts( array $facts ): void {
		echo '<dl class="selu-bridge-facts">';
		foreach ( array_diff( $facts, [ '' ] ) as $name => $text ) {
			printf( '<dt>%s</dt><dd class="selu-bridge-value">%s</dd>', esc_textarea( $name ), esc_textarea( $text ) );
		}
		echo '</dl>';
	}

	/**
	 * @param array<array-key, mixed> $members
	 */
	private static function render_members( array $members, int $depth ): void {
		echo '<dl class="selu-bridge-facts">';
		foreach ( array_slice( $members, 0, self::MAX_ROWS, true ) as $key => $member ) {
			printf( '<dt>%s</dt><dd>', esc_textarea( Readable::key( $key ) ) );
			self::render( $member, $depth + 1 );
			echo '</dd>';
		}
		echo '</dl>';
		self::mention_rest( count( $members ) );
	}

	private static function mention_rest( int $count ): void {
		if ( $count > self::MAX_ROWS ) {
			/* translators: 1: A number of rows, 2: A greater one. */
			printf( '<p>%s</p>', esc_html( sprintf( __( 'These are the first %1$s of %2$s.', 'selu-bridge' ), number_format_i18n( self::MAX_ROWS ), number_format_i18n( $count ) ) ) );
		}
	}

	private static function cell( mixed $value ): string {
		$is_simple_list = is_array( $value ) && array_is_list( $value ) && array_filter( $value, is_scalar( ... ) ) === $value;
		return match ( true ) {
			null === $value     => '–',
			[] === $value       => __( 'None', 'selu-bridge' ),
			is_bool( $value )   => $value ? __( 'Yes', 'selu-bridge' ) : __( 'No', 'selu-bridge' ),
			is_string( $value ) => Readable::text( $value ),
			$is_simple_list     => implode( ', ', array_map( self::cell( ... ), (array) $value ) ),
			default             => Readable::lines( $value ),
		};
	}

	/**
	 * Only a file of ours becomes a link. Any other address stays text.
	 *
	 * @param array<array-key, mixed> $members
	 */
	private static function is_file( array $members ): bool {
		return is_string( $members['artifact_id'] ?? null ) && Urls::file( $members['artifact_id'] ) === ( $members['url'] ?? null );
	}
}
