<?php

declare( strict_types=1 );

namespace SeluBridge\Ledger;

use SeluBridge\Json;
use SeluBridge\Support\Failure;

/**
 * Writes a call's result or error into its entry, and reads it back.
 */
final class Outcome {
	private const PENDING_KEPT_MS = 24 * 3600 * 1000;

	/**
	 * @param array<array-key, mixed>|Failure $outcome
	 * @param string|null                     $state   Overrides done or failed.
	 */
	public static function close( Entry $entry, array|Failure $outcome, ?string $state = null ): void {
		$failed = $outcome instanceof Failure;
		$hosts  = ( $outcome instanceof Failure ? $outcome->extra : $outcome )['hosts'] ?? null;
		$now    = Entry::now();
		// A background call may have ended long before anyone asks about it.
		$ended = min( $now, $entry->sent_at + $entry->duration_ms );

		$entry->state        = $state ?? ( $failed ? Entry::FAILED : Entry::DONE );
		$entry->code         = $failed ? self::code( $outcome ) : '';
		$entry->ran          = $failed ? $outcome->ran : 'yes';
		$entry->hosts        = null === $hosts ? '' : Json::encode( $hosts );
		$entry->repeat_until = $entry->repeat_seconds > 0 && ! $entry->had_no_effect() ? $ended + $entry->repeat_seconds * 1000 : 0;

		$needed_until      = max( $entry->repeat_until, 0 === $entry->was_pending ? 0 : $now + self::PENDING_KEPT_MS );
		$keeps_all         = Retention::keeps_payloads();
		$entry->keep_until = $keeps_all ? 0 : $needed_until;
		$entry->arguments  = $keeps_all ? $entry->arguments : '';
		$entry->answer     = $keeps_all || $needed_until > 0 ? Json::encode( $failed ? [ 'error' => $outcome->to_array() ] : $outcome ) : '';
		if ( is_array( $outcome ) ) {
			$entry->in_memory['result'] = $outcome['result'] ?? null;
		}
		if ( 0 === $entry->repeat_until ) {
			$entry->fingerprint = '';
		}
	}

	/**
	 * @return array<array-key, mixed>
	 * @throws Failure The call's own error, or an error that says that its answer is no longer kept.
	 */
	public static function of( Entry $entry ): array {
		if ( '' === $entry->answer ) {
			/* translators: %s: A call's state, such as "done". */
			$message = sprintf( __( 'This call ended as “%s”, and its answer is no longer kept.', 'selu-bridge' ), $entry->state );
			throw new Failure( 'result_expired', $message, 410, $entry->ran );
		}
		$answer = (array) Json::decode( $entry->answer );
		return array_key_exists( 'error', $answer ) ? throw Failure::from_array( (array) $answer['error'] ) : $answer;
	}

	private static function code( Failure $failure ): string {
		return 'tool_error' === $failure->reason && true === ( $failure->extra['crashed'] ?? null ) ? Entry::CRASHED : substr( $failure->reason, 0, 64 );
	}
}
