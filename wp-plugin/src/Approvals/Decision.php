<?php

declare( strict_types=1 );

namespace SeluBridge\Approvals;

use SeluBridge\Auth\Caller;
use SeluBridge\Calls\ApprovalRequest;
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

	private static function approve( Entry $entry ): void {
		if ( Queue::needs_staff( $entry ) && ! Queue::is_for_staff( $entry ) ) {
			ApprovalRequest::pass_to_staff( $entry->caller(), $entry );
			return;
		}
		$entry->decided_by = get_current_user_id();
		$entry->as_caller( static fn ( Caller $caller ) => self::run( $caller, $entry ) );
	}

	/**
	 * If two people approve at once, only the one whose save succeeds runs the call.
	 */
	private static function run( Caller $caller, Entry $entry ): void {
		$arguments        = $entry->arguments;
		$entry->arguments = Retention::keeps_payloads() ? $arguments : '';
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
		}
	}
}
