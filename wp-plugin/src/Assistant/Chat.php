<?php

declare( strict_types=1 );

namespace SeluBridge\Assistant;

use SeluBridge\Auth\Caller;
use SeluBridge\Configuration\AssistantSettings;
use SeluBridge\Support\Failure;
use SeluBridge\Support\PastedText;
use SeluBridge\Support\Throttle;

/**
 * What a person can do in their conversation. Each method returns the Transcript.
 */
final class Chat {
	private readonly Turn $turn;

	/**
	 * @param Caller $caller The user who is logged in to this browser, or a visitor.
	 */
	public function __construct( private readonly Conversation $conversation, private readonly Caller $caller ) {
		$this->turn = new Turn( $conversation, new Offer( $caller ) );
	}

	/**
	 * @return array<string, mixed>
	 */
	public function read(): array {
		return Transcript::of( $this->turn );
	}

	/**
	 * Only stores the message. The browser then asks for steps.
	 *
	 * @return array<string, mixed>
	 * @throws Failure If it is empty or too long, or a limit is reached. Nothing is stored then.
	 */
	public function send( string $typed ): array {
		$text = PastedText::trim( str_replace( "\r\n", "\n", $typed ) );
		$most = AssistantSettings::number( 'message_length' );
		if ( '' === $text || mb_strlen( $text ) > $most ) {
			/* translators: 1: A number of characters, 2: A smaller one. */
			$too_long = __( 'That message has %1$s characters. Please shorten it to %2$s.', 'selu-bridge' );
			throw Failure::invalid( '' === $text ? __( 'Type a message first.', 'selu-bridge' ) : Apology::with_contact( sprintf( $too_long, number_format_i18n( mb_strlen( $text ) ), number_format_i18n( $most ) ) ) );
		}
		return $this->change(
			function () use ( $text ): void {
				$this->count_turn();
				$this->conversation->begin_turn( $text );
			}
		);
	}

	/**
	 * Takes up a turn that has ended with an apology. It counts as a new turn.
	 *
	 * @return array<string, mixed>
	 */
	public function retry(): array {
		return $this->change(
			function (): void {
				if ( Line::NOTICE === $this->conversation->last()?->author ) {
					$this->count_turn();
					// The turn starts again from the message, unless a card has come of it.
					$turn  = $this->conversation->latest( 0 );
					$cards = array_filter( $turn, static fn ( Line $line ): bool => [] !== array_filter( array_column( $line->calls, 'card' ) ) );
					array_splice( $this->conversation->lines, (int) max( [ 0, ...array_keys( $cards ) ] ) + 1 - count( $turn ) );
					$this->conversation->begin_turn( null );
				}
			}
		);
	}

	/**
	 * @return array<string, mixed>
	 */
	public function step(): array {
		return $this->conversation->change( $this->turn->step( ... ) ) ? $this->read() : Transcript::while_locked( $this->turn );
	}

	/**
	 * @param 'approve'|'decline' $decision
	 * @return array<string, mixed>
	 */
	public function decide( string $card, string $decision ): array {
		( new Runner( $this->conversation, $this->turn->offer ) )->decide( $card, $decision );
		return $this->read();
	}

	/**
	 * @return array<string, mixed>
	 */
	public function delete(): array {
		( new Runner( $this->conversation, $this->turn->offer ) )->decline_unconfirmed();
		$this->conversation->delete();
		return $this->read();
	}

	/**
	 * @param callable(): void $work
	 * @return array<string, mixed>
	 */
	private function change( callable $work ): array {
		return $this->conversation->change( $work ) ? $this->read() : throw new Failure( 'conflict', __( 'The assistant is still working on your last message. Please wait for its answer.', 'selu-bridge' ), 409 );
	}

	private function count_turn(): void {
		$usage = Usage::today();
		if ( $usage->is_spent() ) {
			throw Apology::BudgetSpent->failure();
		}
		$person = $this->caller->is_visitor() ? $this->conversation->id() : $this->caller->user->ID;
		try {
			Throttle::count(
				[
					"chat of {$person}"               => [ AssistantSettings::number( 'visitor_turns' ), Throttle::DAY ],
					'chat from ' . Throttle::sender() => [ AssistantSettings::number( 'address_turns' ), Throttle::DAY ],
				]
			);
		} catch ( Failure $failure ) {
			throw 'rate_limited' === $failure->reason ? Apology::TooManyMessages->failure() : $failure;
		}
		$usage->count_message();
	}
}
