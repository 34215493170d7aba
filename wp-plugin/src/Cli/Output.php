<?php

declare( strict_types=1 );

namespace SeluBridge\Cli;

use SeluBridge\Json;
use SeluBridge\Support\Csv;
use SeluBridge\Support\Readable;
use SeluBridge\Support\Validate;
use WP_CLI;

/**
 * Prints records as --format, --fields and --field ask.
 *
 * @phpstan-type Item array<string, mixed>
 */
final class Output {
	private const FORMATS = [ 'table', 'csv', 'json', 'yaml', 'count', 'ids' ];

	private readonly string $format;
	private readonly ?string $field;

	public function __construct( private readonly Input $input ) {
		$this->format = $input->text( 'format' ) ?? 'table';
		$this->field  = $input->text( 'field' );
		Validate::value( '--format', $this->format, [ 'type' => 'string', 'enum' => self::FORMATS ] );
	}

	/**
	 * @param iterable<Item> $items
	 * @param list<string>   $usual The fields to show unless others are asked for. The first is an item's id.
	 */
	public function items( iterable $items, array $usual ): void {
		$rows = [];
		foreach ( $items as $item ) {
			$rows[] = $this->pick( $item, $usual );
		}
		$firsts = array_map( static fn ( array $row ): mixed => reset( $row ), $rows );
		match ( true ) {
			'count' === $this->format => Terminal::lines( (string) count( $rows ) ),
			'ids' === $this->format   => Terminal::lines( implode( ' ', array_map( self::cell( ... ), $firsts ) ) ),
			$this->is_structured()    => $this->structure( null === $this->field ? $rows : $firsts ),
			null !== $this->field     => $this->values( $firsts ),
			default                   => $this->table( $rows, [] === $rows ? $this->asked() ?? $usual : array_keys( $rows[0] ) ),
		};
	}

	/**
	 * @param Item $item
	 */
	public function item( array $item ): void {
		$picked = $this->pick( $item, array_keys( $item ) );
		$rows   = array_map( static fn ( string $name, mixed $value ): array => [ 'Field' => $name, 'Value' => $value ], array_keys( $picked ), $picked );
		match ( true ) {
			in_array( $this->format, [ 'count', 'ids' ], true ) => throw Validate::not_one_of( '--format', $this->format, array_slice( self::FORMATS, 0, 4 ) ),
			$this->is_structured()                              => $this->structure( null === $this->field ? $picked : reset( $picked ) ),
			null !== $this->field && 'table' === $this->format  => WP_CLI::line( Terminal::text( self::cell( reset( $picked ) ) ) ),
			null !== $this->field                               => $this->values( $picked ),
			default                                             => $this->table( $rows, [ 'Field', 'Value' ] ),
		};
	}

	private function is_structured(): bool {
		return in_array( $this->format, [ 'json', 'yaml' ], true );
	}

	/**
	 * @return list<string>|null
	 */
	private function asked(): ?array {
		$asked = null === $this->field ? $this->input->list( 'fields' ) : [ $this->field ];
		return [] === $asked ? null : $asked;
	}

	/**
	 * @param Item         $item
	 * @param list<string> $usual
	 * @return Item
	 */
	private function pick( array $item, array $usual ): array {
		$picked = [];
		foreach ( [ 'all' ] === $this->asked() ? array_keys( $item ) : $this->asked() ?? $usual as $name ) {
			$picked[ $name ] = array_key_exists( $name, $item ) ? $item[ $name ] : throw Validate::not_one_of( '--fields', $name, array_keys( $item ) );
		}
		return $picked;
	}

	/**
	 * JSON is in ASCII, which keeps every value exact and yet has no control codes.
	 */
	private function structure( mixed $value ): void {
		WP_CLI::line( 'json' === $this->format ? Json::encode( $value, JSON_UNESCAPED_SLASHES ) : '---' . Terminal::text( self::yaml( $value, "\n" ) ) );
	}

	/**
	 * Its scalars are JSON. WP-CLI's own writer raises notices for null, and leaves some text unquoted that needs quotes.
	 */
	private static function yaml( mixed $value, string $new_line ): string {
		$is_list = is_array( $value ) && array_is_list( $value );
		$text    = '';
		foreach ( Readable::members( $value ) as $key => $member ) {
			$text .= $new_line . ( $is_list ? '-' : Json::encode( (string) $key ) . ':' ) . self::yaml( $member, "{$new_line}  " );
		}
		return '' === $text ? ' ' . Json::encode( $value ) : $text;
	}

	/**
	 * @param array<array-key, mixed> $values
	 */
	private function values( array $values ): void {
		foreach ( $values as $value ) {
			WP_CLI::line( 'csv' === $this->format ? self::csv( [ $value ] ) : Terminal::one_line( self::cell( $value ) ) );
		}
	}

	/**
	 * @param list<Item>   $rows
	 * @param list<string> $columns
	 */
	private function table( array $rows, array $columns ): void {
		if ( 'csv' === $this->format ) {
			// Not WP-CLI's own writer, which lets a backslash end a quoted cell.
			foreach ( [ $columns, ...$rows ] as $row ) {
				WP_CLI::line( self::csv( $row ) );
			}
			return;
		}
		$cells = static fn ( array $row ): array => array_map( static fn ( mixed $value ): string => Terminal::one_line( self::cell( $value ) ), $row );
		WP_CLI\Utils\format_items( 'table', array_map( $cells, $rows ), $columns );
	}

	/**
	 * @param array<array-key, mixed> $row
	 */
	private static function csv( array $row ): string {
		return Csv::line( array_map( static fn ( mixed $value ): string => Terminal::text( self::cell( $value ) ), $row ) );
	}

	private static function cell( mixed $value ): string {
		$texts = is_array( $value ) ? array_values( array_filter( $value, is_string( ... ) ) ) : [];
		return match ( true ) {
			null === $value, is_string( $value ) => (string) $value,
			$texts === $value                    => implode( ',', array_map( strval( ... ), $texts ) ),
			default                              => Json::encode( $value ),
		};
	}
}
