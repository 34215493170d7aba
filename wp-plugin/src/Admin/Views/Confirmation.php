<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Views;

use SeluBridge\Admin\Approvals\ApprovalView;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Approvals\Decision;
use SeluBridge\Approvals\Queue;
use SeluBridge\Catalog\ViewAction;
use SeluBridge\Catalog\ViewField;
use SeluBridge\Json;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Outcome;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Readable;

/**
 * Lets staff confirm or decline their own call of an action without leaving the view.
 */
final class Confirmation {
	private readonly Entry $entry;
	/** The action's form with the call's arguments, for another try if it fails. */
	public readonly Form $as_typed;

	/**
	 * @throws Failure If the current user has made no such call of this action.
	 */
	public function __construct( ViewAction $action, string $call_id ) {
		$entry = Queue::find( $call_id );
		if ( $entry->ability !== $action->tool->ability || get_current_user_id() !== $entry->user_id ) {
			throw Failure::invalid( __( 'This screen has no such action.', 'selu-bridge' ) );
		}
		$texts          = array_map( ViewField::as_text( ... ), Readable::members( '' === $entry->arguments ? [] : Json::decode( $entry->arguments ) ) );
		$this->entry    = $entry;
		$this->as_typed = Form::filled( [ 'row' => array_intersect_key( $texts, array_column( $action->row, 'name', 'name' ) ), 'field' => $texts ] );
	}

	/**
	 * @throws Failure If the call was confirmed and failed.
	 */
	public function decide( string $decision ): void {
		Decision::apply( $this->entry, $decision );
		// Read again, since the call may have been decided elsewhere.
		$entry = Queue::find( $this->entry->call_id );
		try {
			match ( $entry->state ) {
				Entry::DONE, Entry::FAILED => Runner::report( Outcome::of( $entry ) ),
				Entry::RUNNING, Entry::JOB => Runner::report( [ 'pending' => [] ] ),
				default                    => Notice::store( 'info', ApprovalView::status( $entry ) ),
			};
		} catch ( Failure $failure ) {
			throw Failure::invalid( 'tool_error' === $failure->reason ? Format::cut( $failure->getMessage() ) : $failure->full_message() );
		}
	}

	/**
	 * Prints the rest of the section that ActionForm::open() began.
	 */
	public function render( Place $place ): void {
		if ( Entry::WAITING !== $this->entry->state ) {
			Notice::next_step( ApprovalView::status( $this->entry ), $place->url(), __( 'Back', 'selu-bridge' ) );
			echo '</section>';
			return;
		}
		$may_approve = Queue::may_approve( $this->entry );
		echo '<div class="selu-bridge-waiting">';
		ApprovalView::print_request( $this->entry );
		printf( '</div><p role="status">%s</p>', $may_approve ? esc_html__( 'Nothing has happened yet. Confirm to go ahead.', 'selu-bridge' ) : esc_html__( 'Nothing has happened yet. It waits for the site’s staff.', 'selu-bridge' ) );
		Form::open( 'decide', [], [ 'class' => 'selu-bridge-actions' ] );
		if ( $may_approve ) {
			printf( '<button class="button button-primary" name="decision" value="approve">%s</button>', esc_html__( 'Confirm', 'selu-bridge' ) );
		}
		printf( '<button class="button" name="decision" value="decline">%s</button></form></section>', esc_html__( 'Decline', 'selu-bridge' ) );
	}
}
