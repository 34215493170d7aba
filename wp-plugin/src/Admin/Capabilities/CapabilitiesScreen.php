<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Capabilities;

use Override;
use SeluBridge\Admin\Shared\ChangeReview;
use SeluBridge\Admin\Shared\EmptyCatalog;
use SeluBridge\Admin\Shared\SyncButton;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Query;
use SeluBridge\Admin\Ui\Screen;
use SeluBridge\Admin\Ui\SearchableTable;
use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Admin\Ui\Tabs;
use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Configuration\ToolRules;
use SeluBridge\Sidecar\Management;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Failure;

/**
 * The screen with the list of capabilities and each one's own page.
 */
final class CapabilitiesScreen extends Screen {
	public const PAGE = AdminPage::Capabilities;

	private ?CapabilitiesTable $table = null;
	private ?string $fault            = null;

	/**
	 * @return non-empty-array<string, Panel> By the value of `tab`.
	 */
	public static function panels( Capability $capability ): array {
		return [
			'overview'   => new OverviewPanel( $capability ),
			'settings'   => new SettingsPanel( $capability ),
			'hosts'      => new HostsPanel( $capability ),
			'containers' => new ContainersPanel( $capability ),
		] + ( $capability->definition->requests['storage'] ? [ 'data' => new DataPanel( $capability ) ] : [] )
			+ ( null === $capability->definition->version ? [] : [ 'versions' => new VersionsPanel( $capability ) ] );
	}

	#[Override]
	protected function perform( Form $form ): ?string {
		if ( 'bulk' === $form->task ) {
			self::perform_on_each( SearchableTable::bulk_action( $form ), $form );
			return self::PAGE->url( SearchableTable::next_query( $form ) );
		}
		match ( $form->task ) {
			'sync'   => SyncButton::perform(),
			'accept' => ChangeReview::accept( $form ),
			default  => self::perform_in_panel( $form ),
		};
		return null;
	}

	#[Override]
	protected function prepare(): void {
		if ( '' !== Query::text( 'capability' ) ) {
			return;
		}
		$running = null;
		try {
			$status      = [] === Catalog::current()->capabilities ? null : Management::status();
			$this->fault = $status['runtime']['fault'] ?? null;
			$running     = null === $this->fault ? array_count_values( array_column( $status['containers'] ?? [], 'capability' ) ) : null;
		} catch ( Failure $failure ) {
			$this->fault = $failure->getMessage();
		}
		$this->table = new CapabilitiesTable( $running );
		$this->table->prepare_items();
	}

	#[Override]
	protected function render(): void {
		if ( null === $this->table ) {
			$this->render_capability( Query::text( 'capability' ) );
			return;
		}
		$this->heading( null, [ AdminPage::Packages->url() => __( 'Add a capability', 'selu-bridge' ) ] );
		if ( EmptyCatalog::explain() ) {
			return;
		}
		if ( null !== $this->fault ) {
			Notice::inline( 'error', $this->fault );
		}
		printf( '<p>%s</p>', esc_html__( 'A capability is a set of tools that runs in a container of its own.', 'selu-bridge' ) );
		$this->table->render( __( 'Search capabilities', 'selu-bridge' ) );
		SyncButton::button();
	}

	private function render_capability( string $id ): void {
		$this->heading( ( Catalog::current()->capabilities[ $id ] ?? null )?->definition->label, [ self::PAGE->url() => __( 'All capabilities', 'selu-bridge' ) ] );
		$capability = Catalog::current()->capability( $id );
		$current    = self::tab( $capability );
		$panels     = self::panels( $capability );
		$titles     = array_map( static fn ( Panel $panel ): string => $panel->title(), $panels );
		Tabs::render( __( 'Parts of this capability', 'selu-bridge' ), $titles, $current, static fn ( string $tab ): string => self::PAGE->url( [ 'capability' => $id, 'tab' => $tab ] ) );
		$panels[ $current ]->render( $this->sent );
	}

	private static function tab( Capability $capability ): string {
		return array_key_exists( Query::text( 'tab' ), self::panels( $capability ) ) ? Query::text( 'tab' ) : 'overview';
	}

	private static function panel(): Panel {
		$capability = Catalog::current()->capability( Query::text( 'capability' ) );
		return self::panels( $capability )[ self::tab( $capability ) ];
	}

	private static function perform_in_panel( Form $form ): void {
		$form->commit( static fn (): Snapshot => self::panel()->snapshot( $form->task, $form ), static fn () => self::panel()->save( $form ) );
		$message = self::panel()->perform( $form );
		if ( null !== $message ) {
			Notice::store( 'success', $message );
		}
	}

	private static function perform_on_each( string $action, Form $form ): void {
		if ( '' === $action ) {
			return;
		}
		$work = match ( $action ) {
			'stop'    => Management::stop( ... ),
			'restart' => Management::restart( ... ),
			'off'     => ToolRules::switch_off( ... ),
			default   => throw $form->incomplete(),
		};
		$chosen = array_map( Catalog::current()->capability( ... ), $form->texts( 'chosen' ) );
		if ( [] === $chosen ) {
			throw Failure::invalid( __( 'Tick at least one capability.', 'selu-bridge' ) );
		}
		$faults = [];
		foreach ( $chosen as $capability ) {
			try {
				$work( $capability );
			} catch ( Failure $failure ) {
				// Stop if the sidecar is unreachable, because each remaining capability would wait for it too.
				$faults[] = 'sidecar_unreachable' === $failure->reason ? throw $failure : "{$capability->definition->label}: {$failure->getMessage()}";
			}
		}
		$count = count( $chosen ) - count( $faults );
		/* translators: %s: A number of capabilities. */
		$done = sprintf( _n( 'Done for %s capability.', 'Done for %s capabilities.', $count, 'selu-bridge' ), number_format_i18n( $count ) );
		Notice::store( [] === $faults ? 'success' : 'warning', implode( "\n", [ $done, ...$faults ] ) );
	}
}
