<?php

declare( strict_types=1 );

namespace SeluBridge\Assistant;

use SeluBridge\Configuration\AssistantSettings;
use SeluBridge\Support\Base64Url;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Record;
use SeluBridge\Support\Throttle;
use SensitiveParameter;

/**
 * One browser's chat, kept on the server under a secret in its cookie. Once a user has taken part, only they can open it.
 *
 * @phpstan-type Stored array{user: int, lines: list<array<array-key, mixed>>, steps: int, is_asking: bool, queued_at: int}
 */
final class Conversation {
	/** Earlier turns are deleted beyond this. */
	private const KEPT_BYTES = 100_000;

	public readonly string $secret;
	/** @var list<Line> */
	public array $lines = [];
	/** How many requests the model has had in this turn. */
	public int $steps = 0;
	/** Stored while a request waits for the model. If the next step finds it, that request has died. */
	public bool $is_asking = false;
	/** Since when the turn has waited for a free worker, or 0. */
	public int $queued_at = 0;

	private int $stored_user = 0;
	private readonly Record $record;

	/**
	 * Reads nothing yet, which suits a request that begins with change(). Any other uses open().
	 */
	public function __construct( #[SensitiveParameter] ?string $secret, private readonly int $user ) {
		$this->secret = 1 === preg_match( '/^[\w-]{43}$/D', (string) $secret ) ? (string) $secret : Base64Url::random();
		$this->record = new Record( 'chat', $this->secret, OwnChats::owner( $user ) );
	}

	/**
	 * An empty conversation if the secret has none, or has another user's.
	 */
	public static function open( #[SensitiveParameter] ?string $secret, int $user ): self {
		$found = new self( $secret, $user );
		$found->load();
		if ( ! $found->is_own() ) {
			return new self( null, $user );
		}
		if ( [] !== $found->lines && $found->stored_user !== $user ) {
			// Saving makes it theirs.
			$found->change( static fn () => null );
		}
		return $found;
	}

	public function id(): string {
		return $this->record->id();
	}

	/**
	 * Changes the conversation as it is stored now, while no other request does.
	 *
	 * @param callable(): void $work
	 * @return bool False if another request is changing it, or it is another user's. It has then only been read.
	 */
	public function change( callable $work ): bool {
		$has_lock = false;
		try {
			return $this->record->locked(
				function () use ( $work, &$has_lock ): bool {
					$has_lock = true;
					$this->load();
					if ( ! $this->is_own() ) {
						return false;
					}
					$work();
					$this->save();
					return true;
				},
				0
			);
		} catch ( Failure $failure ) {
			if ( $has_lock ) {
				throw $failure;
			}
			$this->load();
			return false;
		}
	}

	/**
	 * Starts a turn, and the time until the conversation expires. Calls of the last turn that have not started are dropped.
	 */
	public function begin_turn( ?string $message ): void {
		if ( null !== $message ) {
			$this->add( Line::by( Line::PERSON, $message ) );
		}
		[ $this->lines, $this->steps, $this->is_asking, $this->queued_at ] = [ $this->latest( self::KEPT_BYTES ), 0, false, 0 ];
		$this->create();
	}

	public function add( Line $line ): void {
		foreach ( $this->calls() as $call ) {
			$call->state = CallState::New === $call->state ? CallState::NotRun : $call->state;
			if ( null !== $call->card && $call->state->is_open() ) {
				$line->open_cards[] = $call->ledger_id;
			}
		}
		$this->lines[] = $line;
	}

	/**
	 * Writes it, unless it has been deleted meanwhile. A visitor's conversation becomes the user's who has signed in.
	 */
	public function save(): void {
		$this->stored_user === $this->user || null === $this->record->get() ? $this->record->update( $this->to_array() ) : $this->create();
	}

	public function delete(): void {
		$this->record->delete();
		$this->lines = [];
	}

	/**
	 * @return list<ToolCall> Of all turns.
	 */
	public function calls(): array {
		return array_merge( ...array_map( static fn ( Line $line ): array => $line->calls, $this->lines ) );
	}

	public function last(): ?Line {
		return $this->lines[ count( $this->lines ) - 1 ] ?? null;
	}

	/**
	 * @return list<Line> The last turn, and as many whole turns before it as fit.
	 */
	public function latest( int $most_bytes ): array {
		[ $start, $bytes ] = [ null, 0 ];
		foreach ( array_reverse( $this->lines, true ) as $index => $line ) {
			$bytes += $line->bytes();
			if ( null !== $start && $bytes > $most_bytes ) {
				break;
			}
			if ( Line::PERSON === $line->author ) {
				$start = $index;
			}
		}
		return array_slice( $this->lines, $start ?? 0 );
	}

	private function is_own(): bool {
		return in_array( $this->stored_user, [ 0, $this->user ], true );
	}

	private function create(): void {
		$this->record->put( $this->to_array(), AssistantSettings::number( 'keep_hours' ) * Throttle::HOUR );
		$this->stored_user = $this->user;
	}

	private function load(): void {
		/** @var Stored $stored */
		$stored = $this->record->get() ?? [ 'user' => 0, 'lines' => [], 'steps' => 0, 'is_asking' => false, 'queued_at' => 0 ];
		[ 'user' => $this->stored_user, 'steps' => $this->steps, 'is_asking' => $this->is_asking, 'queued_at' => $this->queued_at ] = $stored;

		$this->lines = $this->is_own() ? array_map( Line::from_array( ... ), $stored['lines'] ) : [];
		array_map( static fn ( ToolCall $call ) => $call->refresh(), $this->calls() );
	}

	/**
	 * @return Stored
	 */
	private function to_array(): array {
		$lines = array_map( static fn ( Line $line ): array => $line->to_array(), $this->lines );
		return [ 'user' => $this->user, 'lines' => $lines, 'steps' => $this->steps, 'is_asking' => $this->is_asking, 'queued_at' => $this->queued_at ];
	}
}
