<?php

declare( strict_types=1 );

namespace SeluBridge\Activity;

use Override;
use SeluBridge\Admin\Fields;
use SeluBridge\Admin\Query;
use SeluBridge\Admin\Rows;
use SeluBridge\Admin\Words;
use SeluBridge\Failure;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Table;
use SeluBridge\Tools\ToolChoice;

/**
 * @extends Rows<Entry>
 */
final class CallsTable extends Rows {

	public function __construct() {
		parent::__construct( 'calls' );
	}

	/**
	 * @throws Failure If the database refused.
	 */
	public function fill( Filter $filter ): void {
		$total  = (int) Table::rows( "SELECT COUNT(*) AS total FROM {$filter->newest( 'id' )}", ...$filter->values() )[0]['total'];
		$length = $this->page_length();
		// Not set_pagination_args() alone: past the last page it redirects, and output has begun.
		$this->_pagination_args = [ 'total_items' => $total, 'per_page' => $length, 'total_pages' => (int) ceil( $total / $length ) ];
		$this->items            = Ledger::overview( "{$filter->newest_first()} LIMIT %d OFFSET %d", ...[ ...$filter->values(), $length, ( $this->get_pagenum() - 1 ) * $length ] );
	}

	/**
	 * @return array<string, string>
	 */
	#[Override]
	public function get_columns(): array {
		return [
			'call'     => esc_html__( 'Call', 'selu-bridge' ),
			'time'     => esc_html__( 'Time', 'selu-bridge' ),
			'user'     => esc_html__( 'User', 'selu-bridge' ),
			'route'    => esc_html__( 'Through', 'selu-bridge' ),
			'outcome'  => esc_html__( 'Outcome', 'selu-bridge' ),
			'duration' => esc_html__( 'Duration', 'selu-bridge' ),
		];
	}

	#[Override]
	public function no_items(): void {
		esc_html_e( 'No call matches. Clear the search, or widen the filters.', 'selu-bridge' );
	}

	#[Override]
	protected function extra_tablenav( mixed $which ): void {
		if ( 'top' !== $which ) {
			if ( Filter::NEWEST === $this->get_pagination_arg( 'total_items' ) ) {
				/* translators: %s: A number of calls. */
				$note = __( 'List and chart show the newest %s calls that match. The export has all.', 'selu-bridge' );
				printf( '<p class="alignleft">%s</p>', esc_html( sprintf( $note, number_format_i18n( Filter::NEWEST ) ) ) );
			}
			return;
		}
		printf( '<div class="alignleft selu-bridge-filters"><select name="tool" aria-label="%s">', esc_attr__( 'Filter by tool', 'selu-bridge' ) );
		ToolChoice::render( __( 'All tools', 'selu-bridge' ) );
		printf( '</select><select name="state" aria-label="%s">', esc_attr__( 'Filter by outcome', 'selu-bridge' ) );
		Fields::options( [ '' => __( 'All outcomes', 'selu-bridge' ) ] + Words::states(), Query::text( 'state' ) );
		echo '</select>';
		foreach ( [ 'from' => __( 'From', 'selu-bridge' ), 'until' => __( 'Until', 'selu-bridge' ) ] as $name => $label ) {
			printf( '<label>%s <input type="date" name="%s" value="%s"></label>', esc_html( $label ), esc_attr( $name ), esc_textarea( Query::text( $name ) ) );
		}
		printf( '<button class="button">%s</button></div>', esc_html__( 'Filter', 'selu-bridge' ) );
	}

	/**
	 * @param Entry $row
	 * @return array<string, string>
	 */
	#[Override]
	protected function cells( mixed $row ): array {
		$is_unsure = 'maybe' === $row->ran && ! $row->is_open();
		return [
			'call'     => sprintf( '<strong>%s</strong>', Fields::link( ActivityScreen::url( [ 'call' => $row->call_id ] ), Words::tool( $row ) ) )
				. ( $is_unsure ? self::warning( __( 'The tool may have run.', 'selu-bridge' ) ) : '' ),
			'time'     => esc_html( Words::time( $row->created_at ) ),
			'user'     => esc_textarea( Words::user( $row->user_id ) ),
			'route'    => esc_html( Words::route( $row->route ) ),
			'outcome'  => sprintf( '<span class="selu-bridge-state is-%s">%s</span>', esc_attr( $row->state ), esc_html( Words::states()[ $row->state ] ?? $row->state ) )
				. ( '' === $row->code || $row->code === $row->state ? '' : sprintf( '<br><code>%s</code>', esc_textarea( $row->code ) ) ),
			'duration' => 0 === $row->sent_at || $row->is_open() ? '' : esc_html( Words::duration( $row->duration_ms ) ),
		];
	}
}
