<?php

declare( strict_types=1 );

namespace SeluBridge\Approvals;

use SeluBridge\Calls\Dispatch;
use SeluBridge\Calls\Gate;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Outcome;
use SeluBridge\Ledger\Retention;
use SeluBridge\Support\Failure;

/**
 * A person's decision on a waiting call: it runs the call, or declines it.
 */
final class Decision {
	/**
	 * @throws Failure If the current user may only decline it.
	 */
	public static function apply( Entry $entry, string $decision ): void {
		if ( Entry::WAITING === $entry->state ) {
			match ( true ) {
				'approve' !== $decision     => self::decline( $entry ),
				Queue::may_approve( $entry ) => self::approve( $entry ),
				default                     => throw new Failure( 'forbidden', __( 'Only staff may approve this call.', 'selu-bridge' ), 403 ),
			};
		}
	}

	private static function decline( Entry $entry ): void {
		$entry->decided_by = get_current_user_id();
		Outcome::close( $entry, new Failure( 'declined', __( 'A person declined the call.', 'selu-bridge' ), 403 ), Entry::DECLINED );
		Ledger::save( $entry );
	}

	/**
	 * Runs the call as its caller. If two people approve at once, only the one whose save succeeds runs it.
	 */
	private static function approve( Entry $entry ): void {
		$approver          = get_current_user_id();
		$arguments         = $entry->arguments;
		$entry->decided_by = $approver;
		$entry->arguments  = Retention::keeps_payloads() ? $arguments : '';
		// Other plugins' hooks expect the caller to be the current user, and may change their roles when it is set.
		$caller = $entry->caller( wp_set_current_user( $entry->user_id ) );
		try {
			$tool = Gate::authorize_again( $caller, $entry );
			Dispatch::mark_running( $entry );
			if ( Ledger::save( $entry ) ) {
				// A failure is recorded in the ledger, and the approver sees it there.
				Failure::caught( static fn (): array => Dispatch::send( $caller, $tool, $entry, $arguments ) );
			}
		} catch ( Failure $failure ) {
			Outcome::close( $entry, $failure );
			Ledger::save( $entry );
		} finally {
			wp_set_current_user( $approver );
		}
	}
}
