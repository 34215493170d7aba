<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Views;

use DateTimeImmutable;
use SeluBridge\Admin\Ui\Query;
use SeluBridge\Catalog\View;
use SeluBridge\Catalog\ViewAction;
use SeluBridge\Catalog\ViewField;
use SeluBridge\Support\Failure;

/**
 * What the address selects: a view, its filters, a calendar's day or week, and an action.
 */
final class Place {
	/** @var array<string, string> Those that are not blank. */
	public readonly array $filters;
	public readonly DateTimeImmutable $day;
	public readonly bool $is_week;

	/**
	 * @mago-ignore lint:nonce-verification The address only selects what is shown.
	 * @mago-ignore lint:validated-sanitized-input The tool's schema checks the filters.
	 */
	public function __construct( public readonly View $view ) {
		$given   = array_filter( (array) wp_unslash( $_GET['filter'] ?? [] ), is_string( ... ) );
		$filters = [];
		foreach ( $view->filters as $filter ) {
			$filters[ $filter->name ] = trim( wp_check_invalid_utf8( $given[ $filter->name ] ?? '', true ) );
		}
		$this->filters = array_diff( $filters, [ '' ] );
		$this->day     = Format::parse_day( Query::text( 'day' ) ) ?? Format::today();
		$this->is_week = 'week' === Query::text( 'span' );
	}

	/**
	 * @return non-empty-list<DateTimeImmutable> The days that a calendar shows.
	 */
	public function days(): array {
		$offset = ( (int) $this->day->format( 'w' ) - (int) get_option( 'start_of_week' ) + 7 ) % 7;
		return $this->is_week ? array_map( fn ( int $index ): DateTimeImmutable => Format::add_days( $this->day, $index - $offset ), [ 0, 1, 2, 3, 4, 5, 6 ] ) : [ $this->day ];
	}

	/**
	 * @return array<string, mixed> For the view's tool.
	 */
	public function arguments(): array {
		$days  = $this->days();
		$range = [ 'first_day' => $days[0]->format( Format::DAY ), 'last_day' => $days[ count( $days ) - 1 ]->format( Format::DAY ) ];
		return ( $this->view->is_calendar ? $range : [] ) + ViewField::arguments( $this->view->filters, $this->filters );
	}

	/**
	 * @throws Failure If the address names none of the view's actions.
	 */
	public function action(): ViewAction {
		$is_meant = in_array( Query::text( 'view' ), [ '', $this->view->id ], true );
		return array_column( $is_meant ? $this->view->actions : [], null, 'index' )[ Query::text( 'do' ) ] ?? throw Failure::invalid( __( 'This screen has no such action.', 'selu-bridge' ) );
	}

	/**
	 * @param array<string, int|string|null> $query Added to the address. Null leaves a key out.
	 */
	public function url( array $query = [] ): string {
		$calendar = $this->view->is_calendar ? [ 'day' => $this->day->format( Format::DAY ), 'span' => $this->is_week ? 'week' : null ] : [];
		return rtrim( View::url( $this->view->capability->definition, $this->view->id, $this->filters ) . '&' . http_build_query( $query + $calendar, '', '&' ), '&' );
	}
}
