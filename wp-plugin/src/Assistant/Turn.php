<?php

declare( strict_types=1 );

namespace SeluBridge\Assistant;

use SeluBridge\Configuration\AssistantSettings;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Lock;
use SeluBridge\Support\Throttle;

/**
 * Takes a conversation from the person's message to the model's answer, one step for each request of the browser. A
 * step is one request to the model or one tool call, so the browser can say what is happening, and a turn that nobody
 * waits for costs nothing more.
 */
final class Turn {
	/** How long a turn waits for a free worker. */
	private const QUEUE_SECONDS = 15;

	public function __construct( public readonly Conversation $conversation, public readonly Offer $offer ) {
	}

	/**
	 * The call that the turn is at, if any.
	 */
	public function current_call(): ?ToolCall {
		return array_values( array_filter( $this->conversation->last()->calls ?? [], static fn ( ToolCall $call ): bool => $call->state->holds_up_turn() ) )[0] ?? null;
	}

	/**
	 * The model is not asked to comment on a call that was declined, or that waits for staff.
	 */
	public function awaits_model(): bool {
		$last      = $this->conversation->last();
		$has_ended = static fn ( ToolCall $call ): bool => in_array( $call->state, [ CallState::Done, CallState::Failed ], true );
		return null !== $last && ( Line::PERSON === $last->author || ( [] !== $last->calls && array_filter( $last->calls, $has_ended ) === $last->calls ) );
	}

	/**
	 * Use it in Conversation::change().
	 */
	public function step(): void {
		$call = $this->current_call();
		try {
			if ( $this->awaits_model() ) {
				$this->ask_when_free();
			} elseif ( null !== $call && CallState::New === $call->state && ! $this->offer->needs_sign_in( $call ) ) {
				( new Runner( $this->conversation, $this->offer ) )->run( $call );
			} elseif ( null !== $call && null === $call->card && $call->is_out_of_reach ) {
				$call->fail( Apology::FOR_MODEL );
				throw Apology::Outage->failure();
			}
		} catch ( Failure $failure ) {
			$this->end_with( Apology::for_failure( $failure ) );
		}
	}

	private function ask_when_free(): void {
		$conversation = $this->conversation;
		if ( $conversation->is_asking ) {
			throw self::model_failed( __( 'The web server ended the request before the model had answered. Let PHP run for longer, or choose a faster model.', 'selu-bridge' ) );
		}
		if ( $conversation->steps >= AssistantSettings::number( 'steps' ) ) {
			throw Apology::NoAnswer->failure();
		}
		Lock::try_one_of( 'assistant', AssistantSettings::number( 'parallel_turns' ), fn ( ?string $lock ) => null === $lock ? $this->queue() : $this->ask() );
	}

	private function queue(): void {
		if ( 0 === $this->conversation->queued_at ) {
			$this->conversation->queued_at = time();
		} elseif ( time() - $this->conversation->queued_at >= self::QUEUE_SECONDS ) {
			throw Apology::Busy->failure();
		}
	}

	private function ask(): void {
		$conversation = $this->conversation;
		$prompt       = new Prompt( $conversation, $this->offer );
		$usage        = Usage::today();
		$reserved     = $prompt->estimated_tokens();
		$usage->reserve( $reserved );

		[ $conversation->steps, $conversation->is_asking, $conversation->queued_at ] = [ $conversation->steps + 1, true, 0 ];
		$conversation->save();
		try {
			$result = Model::ask( $prompt );
		} catch ( Failure $failure ) {
			$usage->correct( 'no' === $failure->ran ? -$reserved : Model::MAX_REPLY_TOKENS );
			throw self::model_failed( $failure->getMessage() );
		} finally {
			$conversation->is_asking = false;
			// A card may have been decided meanwhile.
			array_map( static fn ( ToolCall $call ) => $call->refresh(), $conversation->calls() );
		}

		$counted = $result->getTokenUsage()->getTotalTokens();
		$usage->correct( $counted > 0 ? $counted - $reserved : Prompt::tokens_in( $result->toMessages() ) );
		Usage::last_failure()->delete();

		$reply = Line::from_reply( $result->toMessages(), Model::calls_per_reply() );
		if ( '' === $reply->text && [] === $reply->calls ) {
			throw Apology::NoAnswer->failure();
		}
		$conversation->add( $reply );
		array_map( ( new Runner( $conversation, $this->offer ) )->refuse_if_invalid( ... ), $reply->calls );
	}

	private static function model_failed( string $cause ): Failure {
		Usage::last_failure()->put( [ 'message' => $cause, 'time' => time() ], Throttle::DAY );
		return Apology::Outage->failure( $cause );
	}

	/**
	 * After a card that says it is done, an apology would only raise doubt. The turn then ends without one.
	 */
	private function end_with( Failure $apology ): void {
		$calls   = $this->conversation->last()->calls ?? [];
		$is_done = [] !== $calls && array_filter( $calls, static fn ( ToolCall $call ): bool => null !== $call->card && CallState::Done === $call->state ) === $calls;

		[ $this->conversation->is_asking, $this->conversation->queued_at ] = [ false, 0 ];
		$this->conversation->add( $is_done ? Line::by( Line::MODEL, '' ) : Line::by( Line::NOTICE, $apology->getMessage() ) );
	}
}
