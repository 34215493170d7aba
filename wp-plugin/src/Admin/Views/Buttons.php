<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Views;

use SeluBridge\Admin\Shared\CapabilitySnapshot;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Catalog\ViewAction;

/**
 * Prints the buttons of the actions that the current user may run.
 */
final class Buttons {
	/** @var array<int, ViewAction> */
	private readonly array $actions;

	public function __construct( private readonly Place $place ) {
		$this->actions = array_filter( $place->view->actions, static fn ( ViewAction $action ): bool => Runner::may_run( $action->tool ) );
	}

	public function has_any_for_rows(): bool {
		return [] !== array_filter( array_column( $this->actions, 'row' ) );
	}

	/**
	 * @param Row|null $row Null for the buttons of the whole page.
	 */
	public function render( ?Row $row ): void {
		$actions = array_filter( $this->actions, static fn ( ViewAction $action ): bool => $row?->offers( $action ) ?? [] === $action->row );
		if ( [] !== $actions ) {
			echo '<div class="selu-bridge-actions">';
			foreach ( $actions as $action ) {
				$this->render_button( $action, $row );
			}
			echo '</div>';
		}
	}

	private function render_button( ViewAction $action, ?Row $row ): void {
		$url        = $this->place->url( [ 'do' => $action->index, 'row' => $row?->key( $action ) ] );
		$attributes = [ 'class' => $action->tool->definition->annotations['destructive'] && [] === $action->fields ? 'button is-destructive' : 'button' ]
			+ ( null === $row ? [] : [ 'aria-label' => "{$action->label}: {$row->title()}" ] );
		if ( $action->has_form() ) {
			echo '<a';
			Fields::attributes( $attributes + [ 'href' => $url ] );
			printf( '>%s</a>', esc_textarea( $action->label ) );
			return;
		}
		Form::open( 'run', ActionForm::hidden( $row?->texts( $action->row ) ?? [] ), [ 'action' => $url ], CapabilitySnapshot::with_pin( $action->tool ) );
		echo '<button';
		Fields::attributes( $attributes );
		printf( '>%s</button></form>', esc_textarea( $action->label ) );
	}
}
