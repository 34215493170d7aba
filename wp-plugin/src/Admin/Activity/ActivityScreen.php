<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Activity;

use Override;
use SeluBridge\Admin\Shared\EmptyCatalog;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Query;
use SeluBridge\Admin\Ui\Screen;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Support\AdminPage;

/**
 * The Activity screen, which shows the ledger as a chart, a list, a CSV export and a page for each call.
 */
final class ActivityScreen extends Screen {
	public const PAGE = AdminPage::Activity;

	private ?CallsTable $table = null;

	#[Override]
	protected function prepare(): void {
		if ( '' !== Query::text( 'call' ) || [] === Catalog::current()->stored ) {
			return;
		}
		if ( '' !== Query::text( 'export' ) ) {
			CsvExport::send( CallFilter::from_query() );
		}
		$this->table = new CallsTable();
	}

	#[Override]
	protected function render(): void {
		if ( '' !== Query::text( 'call' ) ) {
			$this->heading( __( 'A call', 'selu-bridge' ), [ self::PAGE->url() => __( 'All activity', 'selu-bridge' ) ] );
			CallPage::render( Query::text( 'call' ) );
			return;
		}
		$this->heading( null, null === $this->table ? [] : [ self::PAGE->url( [ 'export' => 'csv' ] + Query::all() ) => __( 'Export CSV', 'selu-bridge' ) ] );
		if ( null === $this->table ) {
			EmptyCatalog::explain();
			return;
		}
		$filter = CallFilter::from_query();
		$this->table->fill( $filter );
		if ( ! $this->table->has_items() && $filter->is_empty() ) {
			Notice::next_step( __( 'No tool has been called yet. Each call will be listed here.', 'selu-bridge' ), AdminPage::Console->url(), __( 'Try a tool in the console', 'selu-bridge' ) );
			return;
		}
		Chart::render( $filter );
		echo '<form method="get">';
		Fields::hidden( 'page', self::PAGE->value );
		$this->table->search_box( esc_html__( 'Find a user or call ID', 'selu-bridge' ), 'selu-bridge-calls' );
		$this->table->display();
		echo '</form>';
	}
}
