<?php

declare( strict_types=1 );

namespace SeluBridge\Assistant;

/**
 * What the browser gets of a conversation: plain text to show, and when to ask for the next step.
 */
final class Transcript {
	private const POLL_SECONDS      = 2;
	private const SLOW_POLL_SECONDS = 20;

	/**
	 * @return array{items: list<array<string, mixed>>, note: string, status: string, next_step_in: int|null, is_busy: bool, needs_sign_in: bool, may_retry: bool}
	 */
	public static function of( Turn $turn ): array {
		$call = $turn->current_call();
		[ $status, $seconds ] = self::progress( $turn, $call );
		return [
			'items'         => self::items( $turn->conversation ),
			'note'          => self::note( $turn ),
			'status'        => $status,
			'next_step_in'  => $seconds,
			'is_busy'       => 0 === $seconds || $turn->awaits_model(),
			'needs_sign_in' => $turn->offer->needs_sign_in( $call ),
			'may_retry'     => Line::NOTICE === $turn->conversation->last()?->author,
		];
	}

	/**
	 * For a step that found another request at work, such as another tab's.
	 *
	 * @return array<string, mixed>
	 */
	public static function while_locked( Turn $turn ): array {
		$shown = self::of( $turn );
		return [ 'next_step_in' => 0 === $shown['next_step_in'] ? self::POLL_SECONDS : $shown['next_step_in'] ] + $shown;
	}

	/**
	 * @return array{string, int|null} What is happening, and the seconds until the next step. Null if it is the person's move.
	 */
	private static function progress( Turn $turn, ?ToolCall $call ): array {
		$open = array_filter( $turn->conversation->calls(), static fn ( ToolCall $one ): bool => in_array( $one->state, [ CallState::Running, CallState::WithStaff ], true ) );
		// A card that is out of reach says so itself. A reading call needs one more step, which ends the turn.
		$running = array_filter( $open, static fn ( ToolCall $one ): bool => CallState::Running === $one->state && ( ! $one->is_out_of_reach || ( $call === $one && null === $one->card ) ) );
		$tool    = $turn->offer->tools[ $call->name ?? '' ] ?? null;
		return match ( true ) {
			$turn->awaits_model() => 0 === $turn->conversation->queued_at ? [ __( 'Thinking', 'selu-bridge' ), 0 ] : [ __( 'Waiting for your turn', 'selu-bridge' ), self::POLL_SECONDS ],
			CallState::New === $call?->state && ! $turn->offer->needs_sign_in( $call ) => [ null === $tool ? __( 'Thinking', 'selu-bridge' ) : Runner::activity( $tool ), 0 ],
			[] !== $running => [ __( 'Still working', 'selu-bridge' ), self::POLL_SECONDS ],
			[] !== $open    => [ '', self::SLOW_POLL_SECONDS ],
			default         => [ '', null ],
		};
	}

	/**
	 * @return list<array<string, mixed>>
	 */
	private static function items( Conversation $conversation ): array {
		$items = [];
		foreach ( $conversation->lines as $line ) {
			if ( '' !== $line->text ) {
				$items[ $line->id ] = [ 'key' => $line->id, 'kind' => $line->author, 'text' => $line->text ];
			}
			foreach ( $line->calls as $index => $call ) {
				$key = '' === $call->ledger_id ? "{$line->id} {$index}" : $call->ledger_id;
				// A call that the model has repeated is shown once, in its later place.
				unset( $items[ $key ] );
				if ( null !== $call->card ) {
					$items[ $key ] = [ 'key' => $key, 'kind' => 'card', 'state' => $call->state->value ] + $call->card;
				} elseif ( '' !== $call->activity ) {
					$items[ $key ] = [ 'key' => $key, 'kind' => 'activity', 'text' => $call->activity ];
				}
			}
		}
		return array_values( $items );
	}

	/**
	 * Stands under an answer whose turn has changed nothing, because the model may claim otherwise, even with no tool.
	 */
	private static function note( Turn $turn ): string {
		$last = $turn->conversation->last();
		if ( null === $last || Line::MODEL !== $last->author || [] !== $last->calls ) {
			return '';
		}
		$in_turn = array_merge( ...array_map( static fn ( Line $line ): array => $line->calls, $turn->conversation->latest( 0 ) ) );
		foreach ( $turn->conversation->calls() as $call ) {
			// A card of this turn, or one that has been decided since, says for itself how it went.
			$is_decided = in_array( $call->ledger_id, $last->open_cards, true ) && CallState::Unconfirmed !== $call->state;
			if ( null !== $call->card && ( $is_decided || in_array( $call, $in_turn, true ) ) ) {
				return '';
			}
		}
		return __( 'This answer has not booked, changed or cancelled anything.', 'selu-bridge' );
	}
}
