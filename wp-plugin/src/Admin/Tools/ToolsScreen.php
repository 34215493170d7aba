<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Tools;

use Override;
use SeluBridge\Admin\Shared\ChangeReview;
use SeluBridge\Admin\Shared\EmptyCatalog;
use SeluBridge\Admin\Shared\SyncButton;
use SeluBridge\Admin\Ui\Assets;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Query;
use SeluBridge\Admin\Ui\Screen;
use SeluBridge\Admin\Ui\SearchableTable;
use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Tool;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Failure;

/**
 * The screen with the list of tools and each tool's own page.
 */
final class ToolsScreen extends Screen {
	public const PAGE = AdminPage::Tools;

	private ?ToolsTable $table = null;
	private ?BulkChange $bulk  = null;
	private bool $asks_again   = false;

	#[Override]
	protected function perform( Form $form ): ?string {
		if ( 'tool' === $form->task ) {
			$this->asks_again = ! ToolForm::save( Query::text( 'tool' ), $form );
			return $this->asks_again ? self::STAY : null;
		}
		if ( 'bulk' === $form->task ) {
			$this->bulk = BulkChange::begin( $form );
			return null === $this->bulk ? self::PAGE->url( SearchableTable::next_query( $form, 'of' ) ) : self::STAY;
		}
		match ( $form->task ) {
			'expose' => $this->finish_bulk( $form ),
			'accept' => ChangeReview::accept( $form ),
			'sync'   => SyncButton::perform(),
			default  => throw $form->incomplete(),
		};
		return null;
	}

	#[Override]
	protected function prepare(): void {
		if ( '' !== Query::text( 'tool' ) ) {
			Assets::enqueue_script( 'description', [ 'wp-api-fetch' ] );
		} elseif ( null === $this->bulk ) {
			$this->table = new ToolsTable();
			$this->table->prepare_items();
		}
	}

	#[Override]
	protected function render(): void {
		$tool = Catalog::current()->tools[ Query::text( 'tool' ) ] ?? null;
		if ( null !== $this->bulk ) {
			$this->heading( $this->bulk->question() );
			$this->bulk->render( $this->submitted( 'expose' ) );
		} elseif ( null !== $this->table ) {
			$this->heading();
			$this->render_list( $this->table );
		} else {
			$this->heading( $tool?->definition->label, [ self::PAGE->url() => __( 'All tools', 'selu-bridge' ) ] );
			$this->render_tool( Catalog::current()->tool( Query::text( 'tool' ) ) );
		}
	}

	private function finish_bulk( Form $form ): void {
		try {
			$form->commit( static fn (): Snapshot => BulkChange::asked( $form )->snapshot(), static fn () => BulkChange::asked( $form )->finish( $form ) );
		} catch ( Failure $failure ) {
			$this->bulk = BulkChange::asked( $form );
			throw $failure;
		}
	}

	private function render_tool( Tool $tool ): void {
		$form = $this->submitted( 'tool' );
		if ( $this->asks_again && null !== $form ) {
			ToolPage::render_question( $tool, $form );
		}
		ToolPage::render( $tool, $form );
	}

	private function render_list( ToolsTable $table ): void {
		if ( EmptyCatalog::explain() ) {
			return;
		}
		foreach ( Catalog::current()->capabilities as $capability ) {
			if ( [] === $capability->held_tools() ) {
				continue;
			}
			if ( 'held' === Query::text( 'status' ) ) {
				ChangeReview::render( $capability );
			} else {
				/* translators: %s: A capability's label. */
				$message = sprintf( __( '“%s” has changed, so some of its tools are held.', 'selu-bridge' ), $capability->definition->label );
				Notice::next_step( $message, self::PAGE->url( [ 'status' => 'held' ] ), __( 'Review the difference', 'selu-bridge' ) );
			}
		}
		printf( '<p>%s</p>', esc_html__( 'A released tool is offered to agents. An internal one can be used only in the console and by this site’s own code. Either runs only for the roles that you choose.', 'selu-bridge' ) );
		$table->render( __( 'Search tools', 'selu-bridge' ) );
		SyncButton::button();
	}
}
