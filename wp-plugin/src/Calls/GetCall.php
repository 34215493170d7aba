<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Auth\Caller;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Outcome;
use SeluBridge\Support\Failure;

/**
 * Runs the built-in tool get-call, which returns the state or outcome of one of the caller's pending calls.
 */
final class GetCall {
	/**
	 * @return array<array-key, mixed>
	 */
	public static function run( Caller $caller, mixed $input ): array {
		$id = self::id_in( $input );
		if ( '' === $id ) {
			throw new Failure( 'invalid_arguments', __( 'id: missing; required is the id of a pending call.', 'selu-bridge' ), 400 );
		}
		try {
			$entry = self::current( $caller, $id );
		} catch ( Failure $failure ) {
			// The caller takes `ran` to be about their call, of which this failure says nothing.
			throw new Failure( $failure->reason, $failure->getMessage(), $failure->status, 'maybe' );
		}
		return ( $entry->is_open() ? Pending::answer( $entry ) : Outcome::of( $entry ) ) + [ 'state' => $entry->state ];
	}

	public static function id_in( mixed $input ): string {
		$id = ( (array) $input )['id'] ?? null;
		return is_string( $id ) ? trim( $id ) : '';
	}

	private static function current( Caller $caller, string $id ): Entry {
		$entry = wp_is_uuid( $id ) ? Ledger::find( $id ) : null;
		// The same error for a missing call and for another user's, so that ids cannot be probed.
		if ( null === $entry || $caller->user->ID !== $entry->user_id ) {
			throw new Failure( 'unknown_call', __( 'You have no call with this id.', 'selu-bridge' ), 404 );
		}
		return Pending::refresh( ( '' === $entry->repeat_of ? null : Ledger::find( $entry->repeat_of ) ) ?? $entry );
	}
}
