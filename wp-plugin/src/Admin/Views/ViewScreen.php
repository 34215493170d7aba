<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Views;

use Override;
use SeluBridge\Admin\Ui\Assets;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Query;
use SeluBridge\Admin\Ui\Screen;
use SeluBridge\Auth\Staff;
use SeluBridge\Catalog\View;
use SeluBridge\Support\Failure;
use WP_Error;

/**
 * The page of one capability's views. In its address, `do` names an action, `row` that action's row, and `call` a call
 * of it that waits for confirmation.
 */
final class ViewScreen extends Screen {
	public const PERMISSION = Staff::PERMISSION;

	private readonly Place $place;
	private readonly ?Setup $setup;
	/** Null if the view is not switched on, and only the setup is shown. */
	private Result|WP_Error|null $result = null;
	/** The form of a call that failed after it was confirmed. */
	private ?Form $failed = null;

	public function __construct( View $first ) {
		$this->place = new Place( View::all( $first->capability )[ Query::text( 'view' ) ] ?? $first );
		$this->setup = current_user_can( Setup::PERMISSION ) ? new Setup( $first->capability ) : null;
	}

	#[Override]
	protected function perform( Form $form ): string {
		if ( 'run' === $form->task ) {
			return ( new ActionForm( $this->place, $this->place->action() ) )->perform( $form );
		}
		if ( 'decide' === $form->task ) {
			$confirmation = new Confirmation( $this->place->action(), Query::text( 'call' ) );
			$this->failed = $confirmation->as_typed;
			$confirmation->decide( $form->text( 'decision' ) );
		} elseif ( 'switch_on' === $form->task ) {
			Setup::perform( $form, $this->place->view->capability->definition->id );
		} else {
			throw $form->incomplete();
		}
		return $this->place->url();
	}

	#[Override]
	protected function prepare(): void {
		Assets::enqueue_style( 'views', [ 'selu-bridge-admin' ] );
		if ( true !== $this->setup?->blocks( $this->place->view ) ) {
			$this->result = Failure::caught( fn (): Result => Runner::read( $this->place ) );
			Runner::reload_if_outdated( $this->place, $this->sent );
		}
	}

	#[Override]
	protected function render(): void {
		$view      = $this->place->view;
		$is_urgent = true === $this->setup?->is_urgent( $view );
		$this->heading( $view->label, $this->setup?->links() ?? [] );
		/* translators: 1: A capability's label, 2: Its id. */
		$source = sprintf( __( 'From the capability “%1$s” (%2$s)', 'selu-bridge' ), $view->capability->definition->label, $view->capability->definition->id );
		printf( '<div class="selu-bridge-view"><p class="description">%s</p>', esc_textarea( $source ) );
		if ( $is_urgent ) {
			$this->setup?->render_above();
		}
		$shown = Failure::caught( $this->render_content( ... ) );
		if ( $shown instanceof WP_Error ) {
			Notice::next_step( $shown->get_error_message(), $this->place->url(), __( 'Back', 'selu-bridge' ) );
		}
		if ( ! $is_urgent && '' === Query::text( 'do' ) ) {
			$this->setup?->render_below();
		}
		echo '</div>';
	}

	private function render_content(): void {
		$result = $this->result instanceof Result ? $this->result : null;
		$sent   = $this->failed ?? $this->submitted( 'run' );
		if ( '' === Query::text( 'do' ) || ( null === $result && null === $sent && '' === Query::text( 'call' ) ) ) {
			$this->render_view( $result );
			return;
		}
		$form = new ActionForm( $this->place, $this->place->action() );
		if ( null === $sent && '' !== Query::text( 'call' ) ) {
			$confirmation = new Confirmation( $this->place->action(), Query::text( 'call' ) );
			$form->open( $result );
			$confirmation->render( $this->place );
		} elseif ( null !== $sent && [] === $this->place->action()->fields ) {
			// Nothing was typed, so the refusal stands above the view.
			$this->render_view( $result );
		} else {
			$form->render( $result, $sent );
		}
	}

	private function render_view( ?Result $result ): void {
		if ( null === $this->result ) {
			return;
		}
		$buttons = new Buttons( $this->place );
		Toolbar::tabs( $this->place->view );
		if ( null !== $result ) {
			$buttons->render( null );
		}
		if ( Runner::may_run( $this->place->view->tool ) ) {
			Toolbar::render( $this->place, $result );
		}
		if ( $this->result instanceof WP_Error ) {
			Notice::inline( 'error', $this->result->get_error_message() );
		}
		if ( null === $result ) {
			return;
		}
		if ( '' !== $result->notice ) {
			Notice::inline( 'info', $result->notice );
		}
		$this->place->view->is_calendar ? ( new Calendar( $this->place, $result, $buttons ) )->render() : Table::render( $this->place, $result, $buttons );
	}
}
