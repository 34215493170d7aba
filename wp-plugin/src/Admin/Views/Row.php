<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Views;

use SeluBridge\Catalog\View;
use SeluBridge\Catalog\ViewAction;
use SeluBridge\Catalog\ViewField;
use SeluBridge\Support\Failure;

/**
 * One checked row of a view's result.
 */
final class Row {
	/** @var array<array-key, mixed> */
	private readonly array $values;
	/** A calendar row's times, in minutes since midnight. */
	public readonly ?int $start;
	public readonly ?int $end;

	/**
	 * @throws Failure If it is malformed.
	 */
	public function __construct( private readonly View $view, mixed $row ) {
		$this->values = Result::map( $row, 'rows' );
		foreach ( [ 'title', 'warning', 'lane', ...array_column( $view->columns, 'name' ) ] as $key ) {
			Result::text( $this->values[ $key ] ?? '', $key );
		}
		Result::items( $this->values['actions'] ?? [], 'actions' );
		if ( $view->is_calendar && null === Format::parse_day( $this->text( 'date' ) ) ) {
			throw Result::malformed( 'date' );
		}
		$this->start = $this->minutes( 'time' );
		$this->end   = $this->minutes( 'until' );
	}

	public function text( string $key ): string {
		return (string) ViewField::as_text( $this->values[ $key ] ?? '' );
	}

	/**
	 * Its title, or else its first column.
	 */
	public function title(): string {
		return Format::cut( $this->text( '' === $this->text( 'title' ) ? array_column( $this->view->columns, 'name' )[0] ?? '' : 'title' ) );
	}

	/**
	 * Like text(), but a boolean is in words.
	 */
	public function shown( string $key ): string {
		return match ( $this->values[ $key ] ?? null ) {
			true    => __( 'Yes', 'selu-bridge' ),
			false   => __( 'No', 'selu-bridge' ),
			default => $this->text( $key ),
		};
	}

	/**
	 * @param list<ViewField> $fields
	 * @return array<string, string> Its values for them, by name.
	 */
	public function texts( array $fields ): array {
		$names = array_column( $fields, 'name' );
		return array_combine( $names, array_map( $this->text( ... ), $names ) );
	}

	public function offers( ViewAction $action ): bool {
		$name = $action->tool->definition->name;
		return '' !== implode( '', $this->texts( $action->row ) ) && in_array( $name, (array) ( $this->values['actions'] ?? [ $name ] ), true );
	}

	/**
	 * Names the row in the address of an action, which then holds none of its values.
	 */
	public function key( ViewAction $action ): string {
		return substr( hash( 'sha256', serialize( $this->texts( $action->row ) ) ), 0, 20 );
	}

	public function times(): string {
		return null === $this->start ? '' : Format::time( $this->start ) . ( null === $this->end ? '' : ' – ' . Format::time( $this->end ) );
	}

	private function minutes( string $key ): ?int {
		return $this->view->is_calendar && '' !== ( $this->values[ $key ] ?? '' ) ? Format::parse_time( $this->text( $key ) ) ?? throw Result::malformed( $key ) : null;
	}
}
