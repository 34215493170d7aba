<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Views;

use DateTimeImmutable;

/**
 * Prints a view of the type `calendar`: a column for each lane, and a line for each hour of a day or each day of a
 * week. On a narrow screen, or with many lanes, the columns are stacked.
 */
final class Calendar {
	private const MOST_SIDE_BY_SIDE = 6;

	public function __construct( private readonly Place $place, private readonly Result $result, private readonly Buttons $buttons ) {
	}

	public function render(): void {
		$this->place->is_week ? $this->render_week() : $this->render_day();
	}

	private function render_day(): void {
		$rows = $this->rows_on( $this->place->day );
		$this->print_note( $this->place->day );
		if ( [] === $rows ) {
			printf( '<p class="selu-bridge-empty">%s</p>', [] === $this->place->filters ? esc_html__( 'There is nothing on this day.', 'selu-bridge' ) : esc_html__( 'Nothing matches these filters.', 'selu-bridge' ) );
			return;
		}
		$this->open( 'is-day', __( 'Time', 'selu-bridge' ) );
		$untimed = array_filter( $rows, static fn ( Row $row ): bool => null === $row->start );
		if ( [] !== $untimed ) {
			printf( '<tr><th scope="row">%s</th>', esc_html__( 'All day', 'selu-bridge' ) );
			$this->print_cells( $untimed );
		}
		$timed = array_diff_key( $rows, $untimed );
		$last  = max( [ -1, ...array_map( static fn ( Row $row ): int => max( (int) $row->start, (int) $row->end - 1 ), $timed ) ] );
		for ( $hour = intdiv( (int) ( array_values( $timed )[0]->start ?? 0 ), 60 ) * 60; $hour <= $last; $hour += 60 ) {
			printf( '<tr><th scope="row">%s</th>', esc_html( Format::time( $hour ) ) );
			$this->print_cells(
				array_filter( $timed, static fn ( Row $row ): bool => intdiv( (int) $row->start, 60 ) * 60 === $hour ),
				array_filter( $timed, static fn ( Row $row ): bool => (int) $row->start < $hour && (int) $row->end > $hour )
			);
		}
		echo '</tbody></table>';
	}

	private function render_week(): void {
		$this->open( 'is-week', __( 'Day', 'selu-bridge' ) );
		foreach ( $this->place->days() as $day ) {
			printf(
				'<tr><th scope="row"><a href="%s" aria-current="%s"><strong>%s</strong> %s</a>',
				esc_url( $this->place->url( [ 'day' => $day->format( Format::DAY ), 'span' => null ] ) ),
				esc_attr( Format::today()->getTimestamp() === $day->getTimestamp() ? 'date' : 'false' ),
				esc_html( Format::day( $day, 'l' ) ),
				esc_html( Format::day( $day ) )
			);
			$this->print_note( $day );
			echo '</th>';
			$this->print_cells( $this->rows_on( $day ) );
		}
		echo '</tbody></table>';
	}

	/**
	 * @return list<Row> In the order of their times.
	 */
	private function rows_on( DateTimeImmutable $day ): array {
		$rows = array_filter( $this->result->rows, static fn ( Row $row ): bool => $row->text( 'date' ) === $day->format( Format::DAY ) );
		usort( $rows, static fn ( Row $one, Row $other ): int => ( $one->start ?? -1 ) <=> ( $other->start ?? -1 ) );
		return $rows;
	}

	private function open( string $span, string $corner ): void {
		$classes = count( $this->result->lanes ) > self::MOST_SIDE_BY_SIDE ? $span : "{$span} is-wide";
		printf( '<table class="selu-bridge-calendar %s" aria-labelledby="selu-bridge-period"><thead><tr><th scope="col">%s</th>', esc_attr( $classes ), esc_html( $corner ) );
		foreach ( $this->result->lanes as $lane ) {
			printf( '<th scope="col">%s</th>', esc_textarea( Format::cut( $lane ) ) );
		}
		echo '</tr></thead><tbody>';
	}

	private function print_note( DateTimeImmutable $day ): void {
		$note = $this->result->days[ $day->format( Format::DAY ) ] ?? '';
		if ( '' !== $note ) {
			printf( '<p class="selu-bridge-day-note">%s</p>', esc_textarea( $note ) );
		}
	}

	/**
	 * Prints the rest of a line.
	 *
	 * @param array<int, Row> $rows
	 * @param array<int, Row> $earlier Those that began in an earlier hour and last into this one.
	 */
	private function print_cells( array $rows, array $earlier = [] ): void {
		foreach ( $this->result->lanes as $index => $lane ) {
			$in_lane = static fn ( Row $row ): bool => $row->text( 'lane' ) === $lane;
			$own     = array_filter( $rows, $in_lane );
			$ends    = array_map( static fn ( Row $row ): int => (int) $row->end, array_filter( $earlier, $in_lane ) );
			printf( '<td class="is-lane-%d%s">', absint( $index % self::MOST_SIDE_BY_SIDE ), esc_attr( [] === $own ? ' is-empty' : '' ) );
			if ( [] !== $own && count( $this->result->lanes ) > 1 ) {
				printf( '<span class="selu-bridge-stacked">%s</span>', esc_textarea( Format::cut( $lane ) ) );
			}
			if ( [] !== $ends ) {
				/* translators: %s: A time of day. */
				printf( '<p class="selu-bridge-continued">%s</p>', esc_html( sprintf( __( 'Continues until %s', 'selu-bridge' ), Format::time( max( $ends ) ) ) ) );
			}
			foreach ( $own as $row ) {
				$this->print_entry( $row );
			}
			echo '</td>';
		}
		echo '</tr>';
	}

	/**
	 * In a week, an entry shows its details only when it is opened.
	 */
	private function print_entry( Row $row ): void {
		[ $entry, $head ] = $this->place->is_week ? [ 'details', 'summary' ] : [ 'div', 'p' ];
		printf(
			'<%s class="selu-bridge-entry%s"><%s><span class="selu-bridge-times">%s</span> <strong><bdi>%s</bdi></strong>',
			esc_attr( $entry ),
			esc_attr( '' === $row->text( 'warning' ) ? '' : ' has-warning' ),
			esc_attr( $head ),
			esc_html( $row->times() ),
			esc_textarea( $row->title() )
		);
		Details::warning( $row );
		printf( '</%s>', esc_attr( $head ) );
		Details::columns( $this->place->view, $this->result, $row );
		$this->buttons->render( $row );
		printf( '</%s>', esc_attr( $entry ) );
	}
}
