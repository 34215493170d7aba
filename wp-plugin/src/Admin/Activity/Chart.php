<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Activity;

use DateTimeImmutable;
use SeluBridge\Admin\Ui\Labels;
use SeluBridge\Admin\Ui\Query;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Table;

/**
 * Draws the calls, errors and average duration of each recent day.
 */
final class Chart {

	private const DAYS = 14;

	public static function render( CallFilter $filter ): void {
		$last   = '' === Query::text( 'until' ) ? 'today' : Query::text( 'until' );
		$starts = array_map( static fn ( int $day ): int => ( new DateTimeImmutable( "{$last} {$day} days", wp_timezone() ) )->getTimestamp() * 1000, range( 1 - self::DAYS, 0 ) );
		$rows   = Table::rows(
			'SELECT INTERVAL( created_at, ' . implode( ', ', $starts ) . " ) AS day, COUNT(*) AS calls, SUM( state IN ( %s, %s ) ) AS errors,
			SUM( ran = 'yes' ) AS runs, SUM( IF( ran = 'yes', duration_ms, 0 ) ) AS spent
			FROM {$filter->newest( 'created_at, state, ran, duration_ms' )} GROUP BY day",
			...[ Entry::FAILED, Entry::REFUSED, ...$filter->values() ]
		);
		$by_day = array_combine( array_map( static fn ( array $row ): int => (int) $row['day'], $rows ), $rows );
		$series = static fn ( string $column ): array => array_map( static fn ( int $day ): int => (int) ( $by_day[ $day ][ $column ] ?? 0 ), range( 1, self::DAYS ) );
		$mean   = static fn ( int $spent, int $runs ): int => 0 === $runs ? 0 : intdiv( $spent, $runs );
		$days   = array_map( static fn ( int $start ): string => (string) wp_date( __( 'M j', 'selu-bridge' ), intdiv( $start, 1000 ) ), $starts );
		$count  = static fn ( int $number ): string => number_format_i18n( $number );

		echo '<div class="selu-bridge-charts">';
		self::render_bars( 'calls', __( 'Calls', 'selu-bridge' ), array_sum( $series( 'calls' ) ), array_combine( $days, $series( 'calls' ) ), $count );
		self::render_bars( 'errors', __( 'Failed or refused', 'selu-bridge' ), array_sum( $series( 'errors' ) ), array_combine( $days, $series( 'errors' ) ), $count );
		$overall = $mean( array_sum( $series( 'spent' ) ), array_sum( $series( 'runs' ) ) );
		self::render_bars( 'latency', __( 'Average duration', 'selu-bridge' ), $overall, array_combine( $days, array_map( $mean, $series( 'spent' ), $series( 'runs' ) ) ), Labels::duration( ... ) );
		echo '</div>';
	}

	/**
	 * @param array<string, int>    $values By day.
	 * @param callable(int): string $format
	 */
	private static function render_bars( string $kind, string $title, int $overall, array $values, callable $format ): void {
		printf( '<figure class="is-%s"><figcaption>%s <strong>%s</strong></figcaption><ol>', esc_attr( $kind ), esc_html( $title ), esc_html( $format( $overall ) ) );
		$highest = max( [ 1, ...array_values( $values ) ] );
		foreach ( $values as $day => $value ) {
			printf( '<li title="%1$s" style="height:%2$d%%"><span class="screen-reader-text">%1$s</span></li>', esc_attr( "{$day}: {$format( $value )}" ), absint( ceil( 100 * $value / $highest ) ) );
		}
		printf( '</ol><p aria-hidden="true"><span>%s</span><span>%s</span></p></figure>', esc_html( (string) array_key_first( $values ) ), esc_html( (string) array_key_last( $values ) ) );
	}
}
