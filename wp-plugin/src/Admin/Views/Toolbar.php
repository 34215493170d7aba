<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Views;

use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Query;
use SeluBridge\Admin\Ui\Tabs;
use SeluBridge\Catalog\View;

/**
 * Prints what chooses the rows: the tabs, the filters, and a calendar's day or week.
 */
final class Toolbar {
	public static function tabs( View $current ): void {
		$views = View::all( $current->capability );
		if ( count( $views ) > 1 ) {
			Tabs::render( __( 'Views', 'selu-bridge' ), array_column( $views, 'label', 'id' ), $current->id, static fn ( string $id ): string => View::url( $current->capability->definition, $id ) );
		}
	}

	public static function render( Place $place, ?Result $result ): void {
		$view = $place->view;
		if ( ! $view->is_calendar && [] === $view->filters ) {
			return;
		}
		echo '<div class="selu-bridge-toolbar">';
		if ( $view->is_calendar ) {
			self::navigation( $place );
		}
		echo '<form method="get">';
		Fields::hidden( 'page', View::slug( $view->capability->definition ) );
		Fields::hidden( 'view', $view->id );
		if ( $view->is_calendar ) {
			Fields::hidden( 'span', $place->is_week ? 'week' : 'day' );
			printf( '<p class="selu-bridge-input"><input type="date" name="day" aria-label="%s" value="%s"></p>', esc_attr__( 'Date', 'selu-bridge' ), esc_attr( $place->day->format( Format::DAY ) ) );
		}
		foreach ( $view->filters as $filter ) {
			Input::filter( $filter, $place->filters[ $filter->name ] ?? '', $result );
		}
		printf( '<button class="button">%s</button>', esc_html__( 'Show', 'selu-bridge' ) );
		if ( [] !== $place->filters ) {
			self::link( remove_query_arg( 'filter', $place->url() ), __( 'Clear filters', 'selu-bridge' ), [ 'class' => 'button' ] );
		}
		echo '</form></div>';
		if ( $view->is_calendar ) {
			self::period( $place );
		}
	}

	private static function navigation( Place $place ): void {
		$to = static fn ( int $steps ): string => $place->url( [ 'day' => Format::add_days( $place->day, $steps * count( $place->days() ) )->format( Format::DAY ) ] );
		printf( '<nav aria-label="%s"><span class="button-group">', esc_attr__( 'Calendar', 'selu-bridge' ) );
		self::link( $to( -1 ), '‹', [ 'class' => 'button is-arrow', 'aria-label' => $place->is_week ? __( 'Previous week', 'selu-bridge' ) : __( 'Previous day', 'selu-bridge' ) ] );
		self::link( $place->url( [ 'day' => null ] ), __( 'Today', 'selu-bridge' ), [ 'class' => 'button' ] );
		self::link( $to( 1 ), '›', [ 'class' => 'button is-arrow', 'aria-label' => $place->is_week ? __( 'Next week', 'selu-bridge' ) : __( 'Next day', 'selu-bridge' ) ] );
		echo '</span><span class="button-group">';
		$chosen = [ 'class' => 'button button-primary', 'aria-current' => 'true' ];
		self::link( $place->url( [ 'span' => null ] ), __( 'Day', 'selu-bridge' ), $place->is_week ? [ 'class' => 'button' ] : $chosen );
		self::link( $place->url( [ 'span' => 'week' ] ), __( 'Week', 'selu-bridge' ), $place->is_week ? $chosen : [ 'class' => 'button' ] );
		echo '</span></nav>';
	}

	private static function period( Place $place ): void {
		if ( '' !== Query::text( 'day' ) && null === Format::parse_day( Query::text( 'day' ) ) ) {
			Notice::inline( 'warning', __( 'That is not a date, so this shows today.', 'selu-bridge' ) );
		}
		$days = $place->days();
		$text = $place->is_week ? Format::day( $days[0] ) . ' – ' . Format::day( $days[ count( $days ) - 1 ] ) : Format::with_weekday( $place->day, 'l' );
		printf( '<h2 id="selu-bridge-period">%s</h2>', esc_html( $text ) );
	}

	/**
	 * @param array<string, string> $attributes
	 */
	private static function link( string $url, string $text, array $attributes ): void {
		echo '<a';
		Fields::attributes( [ 'href' => $url ] + $attributes );
		printf( '>%s</a>', esc_textarea( $text ) );
	}
}
