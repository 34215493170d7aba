<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Views;

use SeluBridge\Catalog\View;
use SeluBridge\Catalog\ViewAction;
use SeluBridge\Catalog\ViewField;
use SeluBridge\Support\Failure;
use stdClass;

/**
 * What a view's tool answered, checked for its shape and size.
 */
final class Result {
	private const MAX_ITEMS = 1000;
	private const MAX_LANES = 50;

	/** @var list<Row> */
	public readonly array $rows;
	/** @var array<array-key, array<array-key, string>> By a field's name, the labels of its values. */
	public readonly array $choices;
	public readonly string $notice;
	/** @var list<string> Including those that only a row names. */
	public readonly array $lanes;
	/** @var array<array-key, string> Notes by date. */
	public readonly array $days;

	/**
	 * @throws Failure If it is malformed or too large.
	 */
	public function __construct( View $view, mixed $answered ) {
		$result        = self::map( $answered, 'rows' );
		$this->rows    = array_map( static fn ( mixed $row ): Row => new Row( $view, $row ), self::items( $result['rows'] ?? null, 'rows' ) );
		$this->choices = array_map( self::options( ... ), self::map( $result['choices'] ?? [], 'choices' ) );
		$this->notice  = Format::cut( self::text( $result['notice'] ?? '', 'notice' ) );
		$this->days    = array_map( static fn ( mixed $note ): string => Format::cut( self::text( $note, 'days' ) ), self::map( $result['days'] ?? [], 'days' ) );

		$declared    = array_map( static fn ( mixed $lane ): string => self::text( $lane, 'lanes' ), self::items( $result['lanes'] ?? [], 'lanes' ) );
		$this->lanes = array_values( array_unique( [ ...$declared, ...array_map( static fn ( Row $row ): string => $row->text( 'lane' ), $this->rows ) ] ) );
		if ( $view->is_calendar && count( $this->lanes ) > self::MAX_LANES ) {
			throw self::too_many( 'lanes', self::MAX_LANES );
		}
	}

	public function find( ViewAction $action, string $key ): ?Row {
		foreach ( $this->rows as $row ) {
			if ( $row->offers( $action ) && $row->key( $action ) === $key ) {
				return $row;
			}
		}
		return null;
	}

	/**
	 * @return array<array-key, mixed>
	 */
	public static function map( mixed $value, string $key ): array {
		$is_map = $value instanceof stdClass || ( is_array( $value ) && ( [] === $value || ! array_is_list( $value ) ) );
		return $is_map ? (array) $value : throw self::malformed( $key );
	}

	/**
	 * @return list<mixed>
	 */
	public static function items( mixed $value, string $key ): array {
		if ( ! is_array( $value ) || ! array_is_list( $value ) ) {
			throw self::malformed( $key );
		}
		return count( $value ) > self::MAX_ITEMS ? throw self::too_many( $key, self::MAX_ITEMS ) : $value;
	}

	public static function text( mixed $value, string $key ): string {
		return ViewField::as_text( $value ) ?? throw self::malformed( $key );
	}

	public static function malformed( string $key ): Failure {
		/* translators: %s: A key of a tool's result. */
		return new Failure( 'invalid_result', sprintf( __( 'The capability’s answer cannot be shown: “%s” is missing or has the wrong form. Tell its author.', 'selu-bridge' ), $key ), 502 );
	}

	private static function too_many( string $key, int $most ): Failure {
		/* translators: 1: A key of a tool's result, 2: A number. */
		return new Failure( 'too_large', sprintf( __( 'The capability’s answer is too large to show: “%1$s” has more than %2$d entries. Use a filter, or tell its author.', 'selu-bridge' ), $key, $most ), 502 );
	}

	/**
	 * @return array<array-key, string>
	 */
	private static function options( mixed $choices ): array {
		$options = [];
		foreach ( self::items( $choices, 'choices' ) as $item ) {
			$choice            = self::map( $item, 'choices' );
			$value             = self::text( $choice['value'] ?? [], 'choices' );
			$options[ $value ] = Format::cut( self::text( $choice['label'] ?? $value, 'choices' ) );
		}
		return $options;
	}
}
