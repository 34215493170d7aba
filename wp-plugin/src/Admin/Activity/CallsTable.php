<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Activity;

use Override;
use SeluBridge\Admin\Shared\ToolSelect;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Labels;
use SeluBridge\Admin\Ui\ListTable;
use SeluBridge\Admin\Ui\Query;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Table;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Readable;

/**
 * The list of calls on the Activity screen.
 *
 * @extends ListTable<Entry>
 */
final class CallsTable extends ListTable {

	public function __construct() {
		parent::__construct( 'calls' );
	}

	public function fill( CallFilter $filter ): void {
		$this->paginate( (int) Table::rows( "SELECT COUNT(*) AS total FROM {$filter->newest( 'id' )}", ...$filter->values() )[0]['total'] );
		$this->items = Ledger::for_display( "{$filter->newest_first()} LIMIT %d OFFSET %d", ...[ ...$filter->values(), $this->page_length(), $this->offset() ] );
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
			if ( CallFilter::NEWEST === $this->get_pagination_arg( 'total_items' ) ) {
				/* translators: %s: A number of calls. */
				$note = __( 'List and chart show the newest %s calls that match. The export has all.', 'selu-bridge' );
				printf( '<p class="alignleft">%s</p>', esc_html( sprintf( $note, number_format_i18n( CallFilter::NEWEST ) ) ) );
			}
			return;
		}
		printf( '<div class="alignleft selu-bridge-filters"><select name="tool" aria-label="%s">', esc_attr__( 'Filter by tool', 'selu-bridge' ) );
		ToolSelect::render( __( 'All tools', 'selu-bridge' ) );
		printf( '</select><select name="state" aria-label="%s">', esc_attr__( 'Filter by outcome', 'selu-bridge' ) );
		Fields::options( [ '' => __( 'All outcomes', 'selu-bridge' ) ] + Labels::states(), Query::text( 'state' ) );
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
		$profile   = 0 === $row->user_id ? '' : get_edit_user_link( $row->user_id );
		return [
			'call'     => sprintf( '<strong>%s</strong>', Fields::link( AdminPage::Activity->url( [ 'call' => $row->call_id ] ), $row->tool_label() ) )
				. ( $is_unsure ? self::warning( __( 'The tool may have run.', 'selu-bridge' ) ) : '' )
				. ( $row->has_crashed() ? self::warning( Labels::cause( $row->code ) . '.' ) : '' ),
			'time'     => esc_html( Labels::time( $row->created_at ) ),
			'user'     => '' === $profile ? esc_textarea( Readable::user( $row->user_id ) ) : Fields::link( $profile, Readable::user( $row->user_id ) ),
			'route'    => esc_html( Labels::route( $row->route ) ) . ( '' === $row->agent() ? '' : sprintf( '<br><bdi>%s</bdi>', esc_textarea( $row->agent() ) ) ),
			'outcome'  => sprintf( '<span class="selu-bridge-state is-%s">%s</span>', esc_attr( $row->state ), esc_html( Labels::states()[ $row->state ] ?? $row->state ) )
				. ( '' === $row->code || $row->code === $row->state ? '' : sprintf( '<br><code>%s</code>', esc_textarea( $row->code ) ) ),
			'duration' => 0 === $row->sent_at || $row->is_open() ? '' : esc_html( Labels::duration( $row->duration_ms ) ),
		];
	}
}
