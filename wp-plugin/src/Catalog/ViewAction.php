<?php

declare( strict_types=1 );

namespace SeluBridge\Catalog;

/**
 * A button of a view, which runs one of the capability's tools.
 *
 * @phpstan-import-type StoredAction from View
 */
final class ViewAction {
	public readonly string $label;
	/** @var list<ViewField> The parameters that are copied from a row. A button for the whole page has none. */
	public readonly array $row;
	/** @var list<ViewField> The parameters that its form asks for. */
	public readonly array $fields;

	/**
	 * @param int          $index  Its place among the view's actions, by which addresses name it.
	 * @param StoredAction $stored
	 */
	public function __construct( public readonly int $index, public readonly Tool $tool, array $stored ) {
		$this->label  = $tool->capability->definition->text( $stored['label'] );
		$this->row    = ViewField::all( $tool, array_map( static fn ( string $name ): array => [ 'name' => $name, 'label' => $name, 'type' => 'text' ], $stored['row'] ) );
		$this->fields = ViewField::all( $tool, $stored['fields'] );
	}

	/**
	 * Whether a form comes before the call. A tool that needs confirmation asks afterwards, and once is enough.
	 */
	public function has_form(): bool {
		return [] !== $this->fields || ( $this->tool->definition->annotations['destructive'] && Confirm::None === $this->tool->confirm );
	}
}
