<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Auth\Caller;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Confirm;
use SeluBridge\Catalog\GetCallTool;
use SeluBridge\Catalog\Tool;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Retention;
use SeluBridge\Support\AfterResponse;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Lock;
use SeluBridge\Support\NoCache;
use SeluBridge\Support\Uuid;
use WP_Error;

/**
 * Takes one call through the plugin: the gate, deduplication, the rate limit, approval and dispatch.
 */
final class Call {
	/**
	 * Asks the gate without recording anything in the ledger.
	 */
	public static function check_permission( Caller $caller, string $ability ): bool|WP_Error {
		try {
			Gate::authorize( $caller, Catalog::current()->callable( $ability ) );
			return true;
		} catch ( Failure $failure ) {
			return $failure->to_call_error( Refusals::recorded_id( $ability ) ?? Uuid::random() );
		}
	}

	/**
	 * @param string $body The HTTP body that the input was decoded from, if any.
	 * @return array<array-key, mixed>|WP_Error
	 */
	public static function run( Caller $caller, string $ability, mixed $input, string $body ): array|WP_Error {
		// The answer is the caller's own, on whichever route or page it is shown.
		NoCache::mark();
		$entry = null;
		try {
			$tool  = Catalog::current()->callable( $ability );
			$entry = Entry::of( $caller, $tool );
			// Checked again here, because a filter can override the permission callback's refusal.
			Gate::authorize( $caller, $tool );
			$answer = GetCallTool::ABILITY === $ability
				? GetCall::run( $caller, $input )
				: self::answer( $caller, $tool, $entry, Arguments::to_json( $input, $tool->details()->input_schema, $body ) );
			return LargeResult::fit( $caller, $answer );
		} catch ( Failure $failure ) {
			return $failure->to_call_error(
				match ( true ) {
					GetCallTool::ABILITY === $ability => GetCall::id_in( $input ),
					null === $entry                   => Uuid::random(),
					null === $entry->stored_state && Entry::REFUSED === $entry->state => Refusals::record( $entry, $failure ),
					default                           => $entry->call_id,
				}
			);
		}
	}

	/**
	 * @return array<array-key, mixed>
	 */
	private static function answer( Caller $caller, Tool $tool, Entry $entry, string $arguments ): array {
		$confirm               = ApprovalRequest::first_needed_from( $caller, $tool );
		$must_wait             = Confirm::None !== $confirm;
		$entry->confirm        = $confirm->value;
		$entry->repeat_seconds = $tool->repeat_seconds();
		$entry->arguments      = ! $must_wait && Retention::keeps_payloads() ? $arguments : '';
		$entry->fingerprint    = $must_wait || $entry->repeat_seconds > 0 ? Deduplication::fingerprint( $tool, $entry, $arguments ) : '';

		if ( '' !== $entry->fingerprint || null !== $tool->rate_limit() ) {
			AfterResponse::flush();
			// Look again if the earlier call, once it has ended, turns out not to have run or to be too old.
			do {
				$first = Lock::hold( "user-{$entry->user_id}", static fn (): ?Entry => self::record_unless_repeat( $tool, $entry ) );
				$first = null === $first ? null : Deduplication::wait_for( $first );
			} while ( null !== $first && ! Deduplication::is_reusable( $first ) );
			if ( null !== $first ) {
				return Deduplication::answer( $entry, $first );
			}
		} elseif ( $tool->writes() ) {
			self::record_unless_repeat( $tool, $entry );
		}
		return $must_wait ? ApprovalRequest::send( $caller, $tool, $entry, $arguments ) : Dispatch::send( $caller, $tool, $entry, $arguments );
	}

	/**
	 * Checks the rate limit, and opens the call's row before anything is sent.
	 *
	 * @return Entry|null The earlier call that this one repeats. In that case nothing is recorded.
	 */
	private static function record_unless_repeat( Tool $tool, Entry $entry ): ?Entry {
		$first = Deduplication::find_first( $entry );
		if ( null === $first ) {
			RateLimit::check( $tool, $entry );
			if ( Confirm::None->value === $entry->confirm ) {
				Dispatch::mark_running( $entry );
			} else {
				ApprovalRequest::mark_waiting( $entry );
			}
			Ledger::open( $entry );
		}
		return $first;
	}
}
