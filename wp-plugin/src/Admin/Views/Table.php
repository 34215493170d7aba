<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Views;

/**
 * Prints a view of the type `table`. On a narrow screen, or with many columns, each row is a card.
 */
final class Table {
	private const MOST_SIDE_BY_SIDE = 9;

	public static function render( Place $place, Result $result, Buttons $buttons ): void {
		if ( [] === $result->rows ) {
			self::render_empty( $place );
			return;
		}
		$columns = $place->view->columns;
		printf( '<table class="selu-bridge-rows%s" aria-label="%s"><thead><tr>', esc_attr( count( $columns ) > self::MOST_SIDE_BY_SIDE ? '' : ' is-wide' ), esc_textarea( $place->view->label ) );
		foreach ( $columns as $column ) {
			printf( '<th scope="col">%s</th>', esc_textarea( $column->label ) );
		}
		if ( $buttons->has_any_for_rows() ) {
			printf( '<th scope="col"><span class="screen-reader-text">%s</span></th>', esc_html__( 'Actions', 'selu-bridge' ) );
		}
		echo '</tr></thead>';
		foreach ( $result->rows as $row ) {
			self::render_row( $place, $result, $row, $buttons );
		}
		echo '</table>';
	}

	private static function render_row( Place $place, Result $result, Row $row, Buttons $buttons ): void {
		$columns = $place->view->columns;
		printf( '<tbody class="%s"><tr>', esc_attr( '' === $row->text( 'warning' ) ? '' : 'has-warning' ) );
		foreach ( $columns as $column ) {
			$text = $row->text( $column->name );
			printf( '<td class="%s">', esc_attr( $text === $row->title() ? 'is-title' : '' ) );
			if ( '' !== $text ) {
				printf( '<span class="selu-bridge-stacked">%s</span>', esc_textarea( $column->label ) );
				Details::value( $result, $row, $column );
			}
			echo '</td>';
		}
		if ( $buttons->has_any_for_rows() ) {
			echo '<td class="is-actions">';
			$buttons->render( $row );
			echo '</td>';
		}
		echo '</tr>';
		if ( '' !== $row->text( 'warning' ) ) {
			printf( '<tr class="is-warning"><td colspan="%d">', absint( count( $columns ) + (int) $buttons->has_any_for_rows() ) );
			Details::warning( $row );
			echo '</td></tr>';
		}
		echo '</tbody>';
	}

	private static function render_empty( Place $place ): void {
		printf( '<p class="selu-bridge-empty">%s</p>', [] === $place->filters ? esc_html__( 'There is nothing here yet.', 'selu-bridge' ) : esc_html__( 'Nothing matches these filters.', 'selu-bridge' ) );
	}
}
