<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Views;

use SeluBridge\Catalog\View;
use SeluBridge\Catalog\ViewField;

/**
 * Prints a row's values.
 */
final class Details {
	public static function warning( Row $row ): void {
		if ( '' !== $row->text( 'warning' ) ) {
			printf(
				'<span class="selu-bridge-row-warning"><span class="dashicons dashicons-warning" aria-hidden="true"></span><span class="screen-reader-text">%s </span>%s</span>',
				esc_html__( 'Warning:', 'selu-bridge' ),
				esc_textarea( Format::cut( $row->text( 'warning' ) ) )
			);
		}
	}

	public static function value( Result $result, Row $row, ViewField $column ): void {
		printf( '<bdi class="is-%s">', esc_attr( $column->type ) );
		Format::print_value( $column->type, $result->choices[ $column->name ][ $row->text( $column->name ) ] ?? $row->shown( $column->name ) );
		echo '</bdi>';
	}

	/**
	 * The columns, except those that are blank, or that its title or its place in a calendar shows already.
	 */
	public static function columns( View $view, Result $result, Row $row ): void {
		echo '<dl>';
		foreach ( $view->columns as $column ) {
			$is_placed = $view->is_calendar && in_array( $column->name, [ 'date', 'time', 'until', 'lane' ], true );
			if ( ! $is_placed && ! in_array( $row->text( $column->name ), [ '', $row->title() ], true ) ) {
				printf( '<dt>%s</dt><dd>', esc_textarea( $column->label ) );
				self::value( $result, $row, $column );
				echo '</dd>';
			}
		}
		echo '</dl>';
	}
}
