<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Approvals;

use Override;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Screen;
use SeluBridge\Approvals\Decision;
use SeluBridge\Approvals\Queue;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Failure;

/**
 * The screen that lists the calls which the current member of staff can approve.
 */
final class ApprovalsScreen extends Screen {
	public const PAGE       = AdminPage::Approvals;
	public const PERMISSION = 'selu_bridge_staff';

	/**
	 * The number of waiting calls beside a menu entry, as HTML.
	 */
	public static function bubble(): string {
		$waiting = current_user_can( self::PERMISSION ) ? Failure::caught( Queue::waiting( ... ) ) : [];
		$count   = is_array( $waiting ) ? count( $waiting ) : 0;
		return 0 === $count ? '' : sprintf(
			' <span class="awaiting-mod"><span aria-hidden="true">%s</span><span class="screen-reader-text">%s</span></span>',
			esc_html( number_format_i18n( $count ) ),
			/* translators: %s: A number of calls. */
			esc_html( sprintf( _n( '%s call waits for approval', '%s calls wait for approval', $count, 'selu-bridge' ), number_format_i18n( $count ) ) )
		);
	}

	#[Override]
	protected function perform( Form $form ): ?string {
		Decision::apply( Queue::find( $form->text( 'call' ) ), $form->text( 'decision' ) );
		// Read again, since someone else may have been quicker.
		$entry = Queue::find( $form->text( 'call' ) );
		Notice::store( Entry::FAILED === $entry->state ? 'error' : 'success', ApprovalView::outcome( $entry ) );
		return null;
	}

	#[Override]
	protected function render(): void {
		$this->heading();
		$waiting = Queue::waiting();
		if ( [] === $waiting ) {
			Notice::inline( 'info', __( 'Nothing waits for you. Calls appear here when a tool’s confirmation is set to “Staff confirm”, and staff get an email for each.', 'selu-bridge' ) );
		}
		foreach ( $waiting as $listed ) {
			// The list leaves out large arguments, and nobody may approve what they were not shown.
			self::render_call( Ledger::find( $listed->call_id ) ?? $listed );
		}
	}

	private static function render_call( Entry $entry ): void {
		if ( Entry::WAITING !== $entry->state ) {
			return;
		}
		/* translators: %s: A span of time. */
		$expiry = sprintf( __( 'It expires in %s.', 'selu-bridge' ), human_time_diff( time(), intdiv( $entry->deadline, 1000 ) ) );
		printf( '<section class="card selu-bridge-waiting" aria-label="%1$s"><h2>%1$s</h2><p>%2$s</p>', esc_textarea( $entry->tool_label() ), esc_textarea( ApprovalView::who( $entry ) . " {$expiry}" ) );
		ApprovalView::print_request( $entry );
		Form::open( 'decide', [ 'call' => $entry->call_id ] );
		printf(
			'<p><button class="button button-primary" name="decision" value="approve">%s</button> <button class="button" name="decision" value="decline">%s</button></p></form></section>',
			esc_html__( 'Approve', 'selu-bridge' ),
			esc_html__( 'Decline', 'selu-bridge' )
		);
	}
}
