<?php

declare( strict_types=1 );

namespace SeluBridge\Catalog;

/**
 * A screen for staff, as a capability's manifest declares it. Its labels are in the current user's language.
 *
 * @phpstan-type StoredField array{name: string, label: string, type: string}
 * @phpstan-type StoredAction array{tool: string, label: string, row: list<string>, fields: list<StoredField>}
 * @phpstan-type StoredView array{
 *     id: string, label: string, type: string, tool: string,
 *     filters: list<StoredField>, columns: list<StoredField>, actions: list<StoredAction>
 * }
 */
final class View {
	public readonly string $id;
	public readonly string $label;
	public readonly bool $is_calendar;
	public readonly Tool $tool;
	/** @var list<ViewField> */
	public readonly array $filters;
	/** @var list<ViewField> */
	public readonly array $columns;
	/** @var list<ViewAction> */
	public readonly array $actions;

	/**
	 * @param StoredView          $stored
	 * @param array<string, Tool> $tools  The capability's, by name.
	 */
	private function __construct( public readonly Capability $capability, array $stored, array $tools ) {
		$actions = [];
		foreach ( $stored['actions'] as $index => $action ) {
			$actions[] = new ViewAction( $index, $tools[ $action['tool'] ], $action );
		}
		$this->id          = $stored['id'];
		$this->label       = $capability->definition->text( $stored['label'] );
		$this->is_calendar = 'calendar' === $stored['type'];
		$this->tool        = $tools[ $stored['tool'] ];
		$this->filters     = ViewField::all( $this->tool, $stored['filters'] );
		$this->columns     = ViewField::all( $this->tool, $stored['columns'] );
		$this->actions     = $actions;
	}

	/**
	 * @return array<string, self> By id. A view is left out if one of its tools is missing, or if its own tool writes.
	 */
	public static function all( Capability $capability ): array {
		$tools = [];
		foreach ( $capability->tools as $tool ) {
			$tools[ $tool->definition->name ] = $tool;
		}
		$views = [];
		/** @var StoredView $stored */
		foreach ( $capability->definition->views as $stored ) {
			$missing = array_diff( [ $stored['tool'], ...array_column( $stored['actions'], 'tool' ) ], array_keys( $tools ) );
			if ( [] === $missing && ! $tools[ $stored['tool'] ]->writes() ) {
				$views[ $stored['id'] ] = new self( $capability, $stored, $tools );
			}
		}
		return $views;
	}

	public static function slug( CapabilityDefinition $capability ): string {
		return "selu-bridge-view-{$capability->category}";
	}

	/**
	 * @param array<array-key, scalar> $filters
	 */
	public static function url( CapabilityDefinition $capability, string $view_id, array $filters = [] ): string {
		return admin_url( 'admin.php?' . http_build_query( [ 'page' => self::slug( $capability ), 'view' => $view_id, 'filter' => $filters ], '', '&' ) );
	}

	/**
	 * @return array<string, Tool> Its own tool and those of its actions, by ability.
	 */
	public function tools(): array {
		return array_column( [ $this->tool, ...array_column( $this->actions, 'tool' ) ], null, 'ability' );
	}
}
