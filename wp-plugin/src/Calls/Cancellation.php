<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Auth\Caller;
use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Json;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Outcome;
use SeluBridge\Sidecar\WaitingCalls;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Options;
use SeluBridge\Support\UserMeta;

/**
 * Asks the gate again about every call that has not started, and cancels those that it now refuses.
 */
final class Cancellation {
	private const LABELLED = [ 'user_id', 'credential', 'route', 'is_external', 'ability', 'installation', 'pin' ];

	/**
	 * What the sidecar keeps with a waiting call: all that the gate needs, because a reading call has no row yet.
	 *
	 * @param array<array-key, string> $credentials
	 */
	public static function label( Entry $entry, Capability $capability, array $credentials ): string {
		return Json::encode( array_intersect_key( $entry->columns(), array_flip( self::LABELLED ) ) + [ 'access' => self::access_hash( $capability, $credentials ) ] );
	}

	/**
	 * For a writing call that has its row, and is about to be sent. Either this sees a change, or cancel_refused() sees
	 * that row.
	 *
	 * @throws Failure If a change since the call passed the gate has taken its right away.
	 */
	public static function check_before_sending( string $label ): void {
		if ( LastChange::was_during_this_request() ) {
			Options::refresh();
			$refusal = self::refusal_by_label( $label );
			if ( null !== $refusal ) {
				throw self::cancelled( $refusal );
			}
		}
	}

	public static function cancel_refused(): void {
		Failure::caught( LastChange::note( ... ) );
		foreach ( Ledger::each( 'state = %s AND deadline > %d', Entry::WAITING, Entry::now() ) as $entry ) {
			$refusal = $entry->as_caller( static fn ( Caller $caller ): ?Failure => self::refusal( $caller, $entry, null ) );
			// A tool that only lacks something may have it again by the time of the approval.
			if ( null !== $refusal && ! in_array( $refusal->reason, [ 'unavailable', 'missing_credential' ], true ) ) {
				Outcome::close( $entry, $refusal );
				Ledger::save( $entry );
			}
		}
		self::cancel( array_filter( array_map( static fn ( ?string $label ): ?Failure => self::refusal_by_label( (string) $label ), Arrivals::waiting_labels() ) ) );
	}

	/**
	 * For the plugin's deactivation. Calls that wait for approval stay, as nothing can approve them meanwhile.
	 */
	public static function cancel_all(): void {
		$refusal = new Failure( 'unavailable', __( 'Selu Bridge was deactivated.', 'selu-bridge' ), 409 );
		self::cancel( array_fill_keys( array_keys( WaitingCalls::labels() ), $refusal ) );
	}

	private static function refusal_by_label( string $label ): ?Failure {
		/** @var array<string, string> $sent */
		$sent = (array) json_decode( $label, true );
		// A call without our label was sent by another program.
		if ( ! array_key_exists( 'access', $sent ) ) {
			return null;
		}
		$entry = self::with_accepted_pin( Entry::from_row( $sent ) );
		// It has the user's roles.
		UserMeta::forget( $entry->user_id );
		return $entry->as_caller( static fn ( Caller $caller ): ?Failure => self::refusal( $caller, $entry, $sent['access'] ) );
	}

	private static function cancelled( Failure $refusal ): Failure {
		/* translators: %s: The reason. */
		return new Failure( 'cancelled', sprintf( __( 'The call was cancelled before it started. %s', 'selu-bridge' ), $refusal->getMessage() ), 409 );
	}

	/**
	 * A call that was sent before the site switched to another version may still run. The sidecar checks its pin.
	 */
	private static function with_accepted_pin( Entry $entry ): Entry {
		$tool = Catalog::current()->tools[ $entry->ability ] ?? null;
		if ( null !== $tool && null !== $tool->capability->definition->version ) {
			$entry->pin = $tool->definition->pin;
		}
		return $entry;
	}

	/**
	 * @param array<array-key, Failure> $refusals By call id.
	 */
	private static function cancel( array $refusals ): void {
		foreach ( WaitingCalls::cancel( array_map( strval( ... ), array_keys( $refusals ) ) ) as $call_id ) {
			$entry = Ledger::find( $call_id );
			// Any other row is closed by the worker that waits for it.
			if ( null !== $entry && Entry::JOB === $entry->state ) {
				Outcome::close( $entry, self::cancelled( $refusals[ $call_id ] ) );
				Ledger::save( $entry );
			}
		}
	}

	/**
	 * @param string|null $access The hash of the grants and credentials that the call was sent with, if it was sent.
	 */
	private static function refusal( Caller $caller, Entry $entry, ?string $access ): ?Failure {
		try {
			$capability = Gate::authorize_again( $caller, $entry )->capability;
			return null === $access || self::access_hash( $capability, Gate::credentials_for( $caller, $capability ) ) === $access
				? null
				: new Failure( 'forbidden', __( 'The tool’s credentials or hosts have changed. Make the call again.', 'selu-bridge' ), 403 );
		} catch ( Failure $failure ) {
			return $failure;
		}
	}

	/**
	 * @param array<array-key, string> $credentials
	 */
	private static function access_hash( Capability $capability, array $credentials ): string {
		// The same grants can be stored in another order, or without those that are not given.
		$grants = array_filter( (array) $capability->grants() );
		ksort( $grants );
		return wp_hash( Json::encode( [ $grants, $credentials ] ), 'auth', 'sha256' );
	}
}
