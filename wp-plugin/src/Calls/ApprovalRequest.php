<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Auth\AgentAccounts;
use SeluBridge\Auth\Caller;
use SeluBridge\Auth\Staff;
use SeluBridge\Catalog\Confirm;
use SeluBridge\Catalog\Tool;
use SeluBridge\Configuration\Preferences;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Outcome;
use SeluBridge\Ledger\Table;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Mail;
use SeluBridge\Support\Urls;

/**
 * Puts a call up for approval. Approvals\Decision runs or declines it later.
 */
final class ApprovalRequest {
	private const MAX_WAITING = 20;

	/**
	 * Who must approve the user's call. A user that exists only for an agent has no person behind it, so staff decide.
	 */
	public static function needed_from( Tool $tool, int $user ): Confirm {
		return Confirm::Caller === $tool->confirm && AgentAccounts::is_agent_only( $user ) ? Confirm::Staff : $tool->confirm;
	}

	/**
	 * @throws Failure If too many of the user's calls wait already.
	 */
	public static function mark_waiting( Entry $entry ): void {
		$waiting = Table::rows( 'SELECT id FROM {calls} WHERE state = %s AND user_id = %d AND deadline > %d', Entry::WAITING, $entry->user_id, Entry::now() );
		if ( count( $waiting ) >= self::MAX_WAITING ) {
			/* translators: 1: A number of calls, 2: A web address. */
			$message = __( '%1$d of your calls already wait for approval at %2$s. Try again when some are decided.', 'selu-bridge' );
			throw new Failure( 'rate_limited', sprintf( $message, self::MAX_WAITING, Urls::approval() ), 429 );
		}
		$entry->state       = Entry::WAITING;
		$entry->was_pending = 1;
		$entry->deadline    = Entry::now() + Preferences::number( 'approval_minutes' ) * 60_000;
	}

	/**
	 * @return array<array-key, mixed>
	 * @throws Failure If the call could not run even if it were approved.
	 */
	public static function send( Caller $caller, Tool $tool, Entry $entry ): array {
		try {
			Dispatch::dry_run( $caller, $tool, $entry );
		} catch ( Failure $failure ) {
			$entry->was_pending = 0;
			Outcome::close( $entry, $failure );
			Ledger::try_save( $entry );
			throw $failure;
		}
		if ( Confirm::Staff->value === $entry->confirm ) {
			self::mail_staff( $caller, $entry );
		}
		return Pending::answer( $entry );
	}

	/**
	 * The email leaves out the arguments: they may be personal, and a model wrote them.
	 */
	private static function mail_staff( Caller $caller, Entry $entry ): void {
		/* translators: 1: A user's login, 2: An ability's name. */
		$text = sprintf( __( '%1$s asks to run %2$s. Nothing happens until one of the staff approves it:', 'selu-bridge' ), $caller->user->user_login, $entry->ability );
		Mail::send( Staff::emails(), __( 'A tool call waits for approval', 'selu-bridge' ), $text, Urls::approval( $entry->call_id ) );
	}
}
