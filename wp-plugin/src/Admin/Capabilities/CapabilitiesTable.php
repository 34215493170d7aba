<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Capabilities;

use Override;
use SeluBridge\Admin\Shared\RequestedAccess;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\SearchableTable;
use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Support\AdminPage;

/**
 * The list of capabilities.
 *
 * @extends SearchableTable<Capability>
 */
final class CapabilitiesTable extends SearchableTable {
	/**
	 * @param array<string, int>|null $running Containers by capability, if the sidecar has said.
	 */
	public function __construct( private readonly ?array $running ) {
		parent::__construct( 'capabilities', Catalog::current()->capabilities );
	}

	/**
	 * @return array<string, string>
	 */
	#[Override]
	public function get_columns(): array {
		return [
			'cb'         => '<input type="checkbox">',
			'capability' => esc_html__( 'Capability', 'selu-bridge' ),
			'state'      => esc_html__( 'State', 'selu-bridge' ),
			'version'    => esc_html__( 'Version', 'selu-bridge' ),
			'tools'      => esc_html__( 'Tools', 'selu-bridge' ),
			'requests'   => esc_html__( 'Asks to', 'selu-bridge' ),
			'containers' => esc_html__( 'Containers', 'selu-bridge' ),
		];
	}

	#[Override]
	public function no_items(): void {
		esc_html_e( 'No capability matches. Clear the search, or choose another filter.', 'selu-bridge' );
	}

	/**
	 * @return array<string, array{string, callable(Capability): bool}>
	 */
	#[Override]
	protected function filters(): array {
		$filters = [];
		foreach ( CapabilityState::cases() as $state ) {
			$filters[ $state->value ] = [ $state->label(), static fn ( Capability $capability ): bool => CapabilityState::of( $capability ) === $state ];
		}
		return $filters + [ 'running' => [ __( 'Running', 'selu-bridge' ), fn ( Capability $capability ): bool => $this->containers( $capability ) > 0 ] ];
	}

	/**
	 * @param Capability $row
	 */
	#[Override]
	protected function searchable_text( mixed $row ): string {
		return "{$row->definition->label} {$row->definition->id} {$row->definition->description}";
	}

	/**
	 * @return array<string, string>
	 */
	#[Override]
	protected function get_bulk_actions(): array {
		return [
			'stop'    => esc_html__( 'Stop', 'selu-bridge' ),
			'restart' => esc_html__( 'Restart', 'selu-bridge' ),
			'off'     => esc_html__( 'Switch all tools off', 'selu-bridge' ),
		];
	}

	/**
	 * @param Capability $row
	 * @return array<string, string>
	 */
	#[Override]
	protected function cells( mixed $row ): array {
		$id      = $row->definition->id;
		$label   = $row->definition->label;
		$state   = CapabilityState::of( $row );
		$actions = [];
		foreach ( CapabilitiesScreen::panels( $row ) as $tab => $panel ) {
			$actions[ $tab ] = Fields::link( AdminPage::Capabilities->url( [ 'capability' => $id, 'tab' => $tab ] ), $panel->title() );
		}
		return [
			'cb'         => self::checkbox( $id, $label ),
			'capability' => sprintf( '<strong>%s</strong><code>%s</code>', Fields::link( AdminPage::Capabilities->url( [ 'capability' => $id ] ), $label ), esc_html( $id ) )
				. ( CapabilityState::Attention === $state ? self::warning( (string) CapabilityState::problem( $row ) ) : '' ) . $this->row_actions( $actions ),
			'state'      => $state->badge(),
			'version'    => self::version( $row ),
			'tools'      => Fields::link( AdminPage::Tools->url( [ 'of' => $id ] ), CapabilityState::tools_in_words( $row ) ),
			'requests'   => esc_textarea( RequestedAccess::as_line( $row->definition->requests ) ),
			'containers' => esc_html( null === $this->running ? __( 'Unknown', 'selu-bridge' ) : number_format_i18n( $this->containers( $row ) ) ),
		];
	}

	private static function version( Capability $capability ): string {
		$definition = $capability->definition;
		$url        = AdminPage::versions_url( $definition->id );
		return (string) ( $definition->version['number'] ?? '–' ) . ( null === $definition->update ? '' : '<br>' . Fields::link( $url, __( 'An update is ready', 'selu-bridge' ) ) );
	}

	private function containers( Capability $capability ): int {
		return $this->running[ $capability->definition->id ] ?? 0;
	}
}
