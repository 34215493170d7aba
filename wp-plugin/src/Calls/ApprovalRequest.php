<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Auth\AgentAccounts;
use SeluBridge\Auth\Caller;
use SeluBridge\Auth\Channel;
use SeluBridge\Auth\Staff;
use SeluBridge\Catalog\Confirm;
use SeluBridge\Catalog\Tool;
use SeluBridge\Configuration\Preferences;
use SeluBridge\Json;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Outcome;
use SeluBridge\Ledger\Table;
use SeluBridge\Sidecar\Client;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Locales;
use SeluBridge\Support\Mail;
use SeluBridge\Support\Readable;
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
	 * Whom a new call waits for. Each write of the assistant waits for its caller, and only then for staff.
	 */
	public static function first_needed_from( Caller $caller, Tool $tool ): Confirm {
		$needed = self::needed_from( $tool, $caller->user->ID );
		return Channel::Assistant === $caller->channel && ( $tool->writes() || Confirm::None !== $needed ) ? Confirm::Caller : $needed;
	}

	/**
	 * Lets a call that its caller has confirmed wait for staff. Of several requests to do so, one counts.
	 */
	public static function pass_to_staff( Caller $caller, Entry $entry ): void {
		$entry->confirm  = Confirm::Staff->value;
		$entry->deadline = self::deadline();
		$query           = 'UPDATE {calls} SET confirm = %s, deadline = %d WHERE call_id = %s AND state = %s AND confirm = %s';
		if ( Table::change( $query, $entry->confirm, $entry->deadline, $entry->call_id, Entry::WAITING, Confirm::Caller->value ) > 0 ) {
			Locales::in_site_language( static fn () => self::mail_staff( $caller, $entry ) );
		}
	}

	/**
	 * Until send() has checked the call, it has no arguments and a short deadline, in case this worker dies.
	 *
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
		$entry->deadline    = Entry::now() + 2 * Client::longest_request() * 1000;
	}

	/**
	 * @return array<array-key, mixed>
	 * @throws Failure If the call could not run even if it were approved.
	 */
	public static function send( Caller $caller, Tool $tool, Entry $entry, string $arguments ): array {
		try {
			[ $entry->arguments, $summary ] = Dispatch::prepare( $caller, $tool, $entry, $arguments );
			$entry->answer                  = '' === $summary ? '' : Json::encode( [ 'summary' => $summary ] );
			$entry->deadline                = self::deadline();
			if ( ! Ledger::save( $entry ) ) {
				throw new Failure( 'cancelled', __( 'The call was cancelled while it was being checked.', 'selu-bridge' ), 409 );
			}
		} catch ( Failure $failure ) {
			$entry->arguments   = $arguments;
			$entry->was_pending = 0;
			Outcome::close( $entry, $failure );
			Ledger::try_save( $entry );
			throw $failure;
		}
		if ( Confirm::Staff->value === $entry->confirm ) {
			Locales::in_site_language( static fn () => self::mail_staff( $caller, $entry ) );
		}
		return Pending::answer( $entry );
	}

	private static function deadline(): int {
		return Entry::now() + Preferences::number( 'approval_minutes' ) * 60_000;
	}

	/**
	 * The email leaves out the arguments: they may be personal, and a model wrote them. The summary is quoted, so that
	 * it cannot be mistaken for the site's own text.
	 */
	private static function mail_staff( Caller $caller, Entry $entry ): void {
		/* translators: 1: A user's login, 2: A tool's label, 3: An ability's name. */
		$asks    = sprintf( __( '%1$s asks for “%2$s” (%3$s).', 'selu-bridge' ), $caller->user->user_login, $entry->tool_label(), $entry->ability );
		$summary = '' === $entry->summary() ? [] : [ '> ' . Readable::text( (string) preg_replace( '/\s+/u', ' ', $entry->summary() ) ) ];
		/* translators: %s: A date and a time. */
		$lapses = sprintf( __( 'Nothing happens until one of the staff approves it. The request lapses on %s.', 'selu-bridge' ), Readable::time( intdiv( $entry->deadline, 1000 ) ) );
		Mail::send( Staff::emails(), __( 'A tool call waits for approval', 'selu-bridge' ), $asks, ...[ ...$summary, $lapses, Urls::approval( $entry->call_id ) ] );
	}
}
