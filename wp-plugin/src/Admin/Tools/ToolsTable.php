<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Tools;

use Override;
use SeluBridge\Abilities\Registrar;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Labels;
use SeluBridge\Admin\Ui\Query;
use SeluBridge\Admin\Ui\SearchableTable;
use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Confirm;
use SeluBridge\Catalog\Exposure;
use SeluBridge\Catalog\Tool;
use SeluBridge\Support\AdminPage;

/**
 * The list of tools.
 *
 * @extends SearchableTable<Tool>
 */
final class ToolsTable extends SearchableTable {

	public function __construct() {
		$of = Query::text( 'of' );
		parent::__construct( 'tools', array_filter( Catalog::current()->tools, static fn ( Tool $tool ): bool => in_array( $of, [ '', $tool->capability->definition->id ], true ) ) );
	}

	/**
	 * @return array<string, string>
	 */
	#[Override]
	public function get_columns(): array {
		return [
			'cb'         => '<input type="checkbox">',
			'tool'       => esc_html__( 'Tool', 'selu-bridge' ),
			'capability' => esc_html__( 'Capability', 'selu-bridge' ),
			'effect'     => esc_html__( 'Effect', 'selu-bridge' ),
			'exposure'   => esc_html__( 'Exposure', 'selu-bridge' ),
			'roles'      => esc_html__( 'Roles', 'selu-bridge' ),
		];
	}

	#[Override]
	public function no_items(): void {
		esc_html_e( 'No tool matches. Clear the search, or choose another filter.', 'selu-bridge' );
	}

	/**
	 * @return array<string, array{string, callable(Tool): bool}>
	 */
	#[Override]
	protected function filters(): array {
		$filters = [];
		foreach ( array_reverse( Exposure::cases() ) as $exposure ) {
			$filters[ $exposure->value ] = [ $exposure->label(), static fn ( Tool $tool ): bool => $exposure === $tool->exposure ];
		}
		return $filters + [
			'writing'  => [ __( 'Writing', 'selu-bridge' ), static fn ( Tool $tool ): bool => $tool->writes() ],
			'held'     => [ __( 'Held', 'selu-bridge' ), static fn ( Tool $tool ): bool => $tool->is_held() ],
			'withheld' => [ __( 'Not registered', 'selu-bridge' ), static fn ( Tool $tool ): bool => null !== self::problem( $tool ) ],
		];
	}

	/**
	 * @param Tool $row
	 */
	#[Override]
	protected function searchable_text( mixed $row ): string {
		return "{$row->definition->label} {$row->ability} {$row->definition->mcp_name} {$row->capability->definition->label} {$row->description()}";
	}

	/**
	 * @return array<string, string>
	 */
	#[Override]
	protected function get_bulk_actions(): array {
		return [
			Exposure::Released->value => esc_html__( 'Release', 'selu-bridge' ),
			Exposure::Internal->value => esc_html__( 'Make internal', 'selu-bridge' ),
			Exposure::Off->value      => esc_html__( 'Switch off', 'selu-bridge' ),
		];
	}

	#[Override]
	protected function extra_tablenav( mixed $which ): void {
		if ( 'top' === $which ) {
			$labels = array_map( static fn ( Capability $capability ): string => $capability->definition->label, Catalog::current()->capabilities );
			printf( '<div class="alignleft actions"><select name="of" aria-label="%s">', esc_attr__( 'Filter by capability', 'selu-bridge' ) );
			Fields::options( [ '' => __( 'All capabilities', 'selu-bridge' ) ] + $labels, Query::text( 'of' ) );
			printf( '</select><button class="button" name="filter_action" value="1">%s</button></div>', esc_html__( 'Filter', 'selu-bridge' ) );
		}
	}

	/**
	 * @param Tool $row
	 * @return array<string, string>
	 */
	#[Override]
	protected function cells( mixed $row ): array {
		$page    = AdminPage::Tools->url( [ 'tool' => $row->ability ] );
		$problem = self::problem( $row );
		$actions = [
			'edit'     => Fields::link( $page, __( 'Edit', 'selu-bridge' ) ),
			'try'      => Fields::link( AdminPage::Console->url( [ 'tool' => $row->ability ] ), __( 'Try it', 'selu-bridge' ) ),
			'activity' => Fields::link( AdminPage::Activity->url( [ 'tool' => $row->ability ] ), __( 'Activity', 'selu-bridge' ) ),
		];
		return [
			'cb'         => self::checkbox( $row->ability, $row->definition->label ),
			'tool'       => sprintf( '<strong>%s</strong><code>%s</code>', Fields::link( $page, $row->definition->label ), esc_html( $row->ability ) )
				. ( null === $problem ? '' : self::warning( $problem ) ) . $this->row_actions( $actions ),
			'capability' => Fields::link( AdminPage::Capabilities->url( [ 'capability' => $row->capability->definition->id ] ), $row->capability->definition->label ),
			'effect'     => esc_html( $row->effect() ),
			'exposure'   => sprintf( '<span class="selu-bridge-state is-%s">%s</span>', esc_attr( $row->exposure->value ), esc_html( $row->exposure->label() ) )
				. ( Confirm::None === $row->confirm ? '' : '<br>' . esc_html( $row->confirm->label() ) ),
			'roles'      => esc_textarea( Labels::roles( $row->roles ) ),
		];
	}

	private static function problem( Tool $tool ): ?string {
		return Exposure::Off === $tool->exposure ? null : Registrar::why_withheld( $tool );
	}
}
