<?php

declare( strict_types=1 );

namespace SeluBridge\Assistant;

use SeluBridge\Calls\Call;
use SeluBridge\Calls\Pending;
use SeluBridge\Json;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Outcome;
use SeluBridge\Support\Failure;
use WP_Error;

/**
 * A call that the model has asked for, and what has become of it. While it is open, the ledger has the truth.
 *
 * @phpstan-import-type Shown from Card
 */
final class ToolCall {
	private const MAX_ANSWER_CHARACTERS = 8000;

	public CallState $state = CallState::New;
	/** The id of its row in the ledger, if it had to wait. */
	public string $ledger_id = '';
	/** What the chat says of a reading call. */
	public string $activity = '';
	/** @var Shown|null Only a call that needs confirmation has one. */
	public ?array $card = null;
	/** Whether it runs, and the sidecar could not be asked how it stands. */
	public bool $is_out_of_reach = false;
	/** Its result or error, as JSON. */
	private string $answer = '';

	/**
	 * @param string|null $id        The provider's id for it.
	 * @param string      $arguments A JSON object, or empty if the model gave something else.
	 */
	public function __construct( public readonly ?string $id, public readonly string $name, public readonly string $arguments ) {
	}

	/**
	 * @param array<array-key, mixed> $stored
	 */
	public static function from_array( array $stored ): self {
		/** @var array{id: string|null, name: string, arguments: string, state: string, ledger_id: string, activity: string, card: Shown|null, answer: string} $stored */
		$call = new self( $stored['id'], $stored['name'], $stored['arguments'] );

		$call->state = CallState::from( $stored['state'] );
		[ 'ledger_id' => $call->ledger_id, 'activity' => $call->activity, 'card' => $call->card, 'answer' => $call->answer ] = $stored;
		return $call;
	}

	/**
	 * @return array<array-key, mixed>
	 */
	public function to_array(): array {
		return [ 'state' => $this->state->value ] + array_diff_key( get_object_vars( $this ), [ 'is_out_of_reach' => true ] );
	}

	/**
	 * @param array<array-key, mixed> $answer As Call::run() returns it.
	 */
	public function succeed( array $answer ): void {
		$json         = Json::encode( array_intersect_key( $answer, [ 'result' => true, 'notice' => true ] ) );
		$start        = mb_substr( $json, 0, self::MAX_ANSWER_CHARACTERS );
		$this->state  = CallState::Done;
		$this->answer = $start === $json ? $json : Json::encode( [ 'notice' => 'The result is too long. This is only its start.', 'start' => $start ] );
	}

	public function fail( string $message ): void {
		$this->state  = CallState::Failed;
		$this->answer = Json::encode( [ 'error' => mb_substr( $message, 0, self::MAX_ANSWER_CHARACTERS ) ] );
	}

	/**
	 * Brings a call that waits or runs up to date.
	 */
	public function refresh(): void {
		if ( '' !== $this->ledger_id && $this->state->is_open() ) {
			$this->read_ledger();
		}
	}

	public function for_model(): mixed {
		return match ( $this->state ) {
			CallState::Done, CallState::Failed => Json::decode( $this->answer ),
			CallState::Unconfirmed             => [ 'status' => 'Not done yet. The visitor must press the button on the card in the chat. A typed yes does not count.' ],
			CallState::WithStaff               => [ 'status' => 'Not done yet. It waits for approval by staff.' ],
			CallState::Running                 => [ 'status' => 'Still running. Do not repeat it.' ],
			CallState::New, CallState::NotRun  => [ 'status' => 'Not done, because the visitor did not go on with it.' ],
		};
	}

	private function read_ledger(): void {
		$entry = Ledger::find( $this->ledger_id );
		if ( null === $entry ) {
			$this->card = null;
			$this->fail( 'The record of this call has been erased.' );
			return;
		}
		$latest = Failure::caught( static fn (): Entry => Pending::refresh( $entry ) );
		$entry  = $latest instanceof Entry ? $latest : $entry;

		$this->state           = CallState::of( $entry );
		$this->is_out_of_reach = $latest instanceof WP_Error && CallState::Running === $this->state;
		$this->card            = null === $this->card ? null : ( $this->is_out_of_reach ? Card::uncertain() : [] ) + Card::of( $entry ) + $this->card;
		if ( in_array( $this->state, [ CallState::Done, CallState::Failed ], true ) ) {
			try {
				$this->succeed( Outcome::of( $entry ) );
			} catch ( Failure $failure ) {
				$message = Apology::is_outage( $failure ) ? Apology::FOR_MODEL : $failure->full_message();
				// A success whose answer is no longer kept is still a success.
				CallState::Done === $this->state ? $this->succeed( [ 'notice' => $message ] ) : $this->fail( $message );
			}
		}
	}
}
