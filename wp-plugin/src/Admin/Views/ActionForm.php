<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Views;

use SeluBridge\Admin\Shared\CapabilitySnapshot;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Query;
use SeluBridge\Catalog\ViewAction;
use SeluBridge\Catalog\ViewField;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Readable;

/**
 * Shows the form of an action, and runs it.
 */
final class ActionForm {
	/** The field that tells this form from a button that runs at once. */
	private const ASKED = 'asked';

	public function __construct( private readonly Place $place, private readonly ViewAction $action ) {
	}

	/**
	 * @param array<array-key, string> $texts A row's values that go to the tool.
	 * @return array<string, string> The hidden fields for them.
	 */
	public static function hidden( array $texts ): array {
		$hidden = [];
		foreach ( $texts as $name => $text ) {
			$hidden[ "row[{$name}]" ] = $text;
		}
		return $hidden;
	}

	/**
	 * @return string Where to go next.
	 * @throws Failure If the call was refused or failed.
	 */
	public function perform( Form $form ): string {
		$action = $this->action;
		$form->check( CapabilitySnapshot::with_pin( $action->tool ) );
		// The tool has stopped needing confirmation since its button was shown.
		if ( $action->has_form() && ! $form->has( self::ASKED ) ) {
			return $this->url();
		}
		$typed   = array_map( static fn ( string $text ): string => trim( str_replace( "\r\n", "\n", $text ) ), $form->texts( 'field' ) );
		$answer  = Runner::run( $action->tool, ViewField::arguments( $action->row, $form->texts( 'row' ) ) + ViewField::arguments( $action->fields, $typed ) );
		$pending = Readable::members( $answer['pending'] ?? null );
		if ( 'confirmation' === ( $pending['reason'] ?? null ) ) {
			return $this->url( (string) $pending['id'] );
		}
		Runner::report( $answer );
		return $this->place->url();
	}

	/**
	 * @param Form|null $sent A refused form, which is shown as typed even if its row has gone.
	 */
	public function render( ?Result $result, ?Form $sent ): void {
		$action = $this->action;
		$row    = $result?->find( $action, Query::text( 'row' ) );
		if ( null === $sent && null === $row && [] !== $action->row ) {
			Notice::next_step( __( 'This entry has changed or is gone.', 'selu-bridge' ), $this->place->url(), __( 'Back', 'selu-bridge' ) );
			return;
		}
		$this->open( $result );
		Form::open( 'run', [ self::ASKED => '1' ] + self::hidden( $sent?->texts( 'row' ) ?? $row?->texts( $action->row ) ?? [] ), [ 'action' => $this->url() ], CapabilitySnapshot::with_pin( $action->tool ) );
		$texts      = $sent?->texts( 'field' ) ?? $row?->texts( $action->fields ) ?? [];
		$first_date = array_search( 'date', array_column( $action->fields, 'type' ), true );
		foreach ( $action->fields as $index => $field ) {
			$initial = $this->place->view->is_calendar && $index === $first_date ? $this->place->day->format( Format::DAY ) : '';
			Input::field( $field, $texts[ $field->name ] ?? $initial, $result );
		}
		if ( [] === $action->fields && $action->tool->definition->annotations['destructive'] ) {
			printf( '<p>%s</p>', esc_html__( 'Are you sure? This may not be possible to undo.', 'selu-bridge' ) );
		}
		printf(
			'<div class="selu-bridge-actions"><button class="button button-primary">%s</button><a class="button" href="%s">%s</a></div></form></section>',
			// The action's own label may be "Cancel", which would read as the way out.
			esc_textarea( [] === $action->fields ? __( 'Confirm', 'selu-bridge' ) : $action->label ),
			esc_url( $this->place->url() ),
			esc_html__( 'Back', 'selu-bridge' )
		);
	}

	/**
	 * Opens a section that names the action and shows its row.
	 */
	public function open( ?Result $result ): void {
		$row = $result?->find( $this->action, Query::text( 'row' ) );
		printf( '<section class="selu-bridge-action"><h2>%s</h2>', esc_textarea( $this->action->label . ( '' === (string) $row?->title() ? '' : ": {$row?->title()}" ) ) );
		if ( null !== $result && null !== $row ) {
			$this->print_row( $result, $row );
		}
	}

	private function url( ?string $call_id = null ): string {
		return $this->place->url( [ 'do' => $this->action->index, 'row' => Query::all()['row'] ?? null, 'call' => $call_id ] );
	}

	private function print_row( Result $result, Row $row ): void {
		$day = $this->place->view->is_calendar ? Format::parse_day( $row->text( 'date' ) ) : null;
		echo '<div class="selu-bridge-entry">';
		if ( null !== $day ) {
			printf( '<p><strong>%s</strong></p>', esc_textarea( implode( ' · ', array_diff( [ Format::with_weekday( $day, 'l' ), $row->times(), Format::cut( $row->text( 'lane' ) ) ], [ '' ] ) ) ) );
		}
		Details::warning( $row );
		Details::columns( $this->place->view, $result, $row );
		echo '</div>';
	}
}
