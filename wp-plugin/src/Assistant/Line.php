<?php

declare( strict_types=1 );

namespace SeluBridge\Assistant;

use JsonException;
use SeluBridge\Json;
use SeluBridge\Support\Uuid;
use WordPress\AiClient\Messages\DTO\Message;
use WordPress\AiClient\Messages\DTO\MessagePart;
use WordPress\AiClient\Messages\DTO\ModelMessage;
use WordPress\AiClient\Messages\DTO\UserMessage;
use WordPress\AiClient\Tools\DTO\FunctionCall;
use WordPress\AiClient\Tools\DTO\FunctionResponse;

/**
 * One entry of a conversation: the person's message, the model's reply with its calls, or a notice from the site.
 *
 * @phpstan-import-type MessagePartArrayShape from MessagePart
 */
final class Line {
	public const PERSON = 'person';
	public const MODEL  = 'model';
	public const NOTICE = 'notice';

	private const MAX_TEXT_CHARACTERS = 8000;
	private const MAX_ARGUMENT_BYTES  = 16_000;

	/** @var list<MessagePartArrayShape> A reply's reasoning and calls, in order and with the signatures that its provider needs back. */
	public array $parts = [];
	/** @var list<ToolCall> */
	public array $calls = [];
	/** @var list<string> The ledger's ids of the cards that were still open when it was added. */
	public array $open_cards = [];

	private function __construct( public readonly string $id, public readonly string $author, public readonly string $text ) {
	}

	public static function by( string $author, string $text ): self {
		return new self( Uuid::random(), $author, $text );
	}

	/**
	 * Calls beyond the most are dropped, as if the model had not made them.
	 *
	 * @param list<Message> $messages Some providers split one reply into several.
	 */
	public static function from_reply( array $messages, int $most_calls ): self {
		[ $texts, $parts, $calls ] = [ [], [], [] ];
		foreach ( array_merge( ...array_map( static fn ( Message $message ): array => $message->getParts(), $messages ) ) as $part ) {
			$asked = $part->getFunctionCall();
			if ( null !== $asked && count( $calls ) < $most_calls ) {
				$call    = new ToolCall( $asked->getId(), mb_substr( (string) $asked->getName(), 0, 128 ), self::as_object( $asked->getArgs() ) );
				$calls[] = $call;
				$parts[] = new MessagePart( new FunctionCall( $call->id, $call->name ), null, $part->getThoughtSignature() );
			} elseif ( $part->getChannel()->isThought() ) {
				$parts[] = $part;
			} else {
				$texts[] = (string) $part->getText();
			}
		}
		$line        = self::by( self::MODEL, mb_substr( trim( implode( "\n", $texts ) ), 0, self::MAX_TEXT_CHARACTERS ) );
		$line->parts = [] === $calls ? [] : array_map( static fn ( MessagePart $part ): array => $part->toArray(), $parts );
		$line->calls = $calls;
		return $line;
	}

	/**
	 * What the model is sent of it. A reply with calls goes back without its text, as some providers take no other.
	 *
	 * @return list<Message>
	 */
	public function messages(): array {
		if ( [] === $this->calls ) {
			$text = [ new MessagePart( $this->text ) ];
			return self::NOTICE === $this->author || '' === $this->text ? [] : [ self::PERSON === $this->author ? new UserMessage( $text ) : new ModelMessage( $text ) ];
		}
		[ $calls, $parts ] = [ $this->calls, [] ];
		foreach ( array_map( MessagePart::fromArray( ... ), $this->parts ) as $part ) {
			$call = null === $part->getFunctionCall() ? null : array_shift( $calls );
			// Providers refuse a history whose arguments are no object, even their own.
			$parts[] = null === $call ? $part : new MessagePart( new FunctionCall( $call->id, $call->name, (object) json_decode( $call->arguments ) ), null, $part->getThoughtSignature() );
		}
		// One message for each answer, because chat completions take no more.
		$answer = static fn ( ToolCall $call ): Message => new UserMessage( [ new MessagePart( new FunctionResponse( $call->id, $call->name, $call->for_model() ) ) ] );
		return [ new ModelMessage( $parts ), ...array_map( $answer, $this->calls ) ];
	}

	/**
	 * @param array<array-key, mixed> $stored
	 */
	public static function from_array( array $stored ): self {
		/** @var array{id: string, author: string, text: string, parts: list<MessagePartArrayShape>, calls: list<array<array-key, mixed>>, open_cards: list<string>} $stored */
		$line             = new self( $stored['id'], $stored['author'], $stored['text'] );
		$line->parts      = $stored['parts'];
		$line->open_cards = $stored['open_cards'];
		$line->calls      = array_map( ToolCall::from_array( ... ), $stored['calls'] );
		return $line;
	}

	/**
	 * @return array<array-key, mixed>
	 */
	public function to_array(): array {
		return [ 'calls' => array_map( static fn ( ToolCall $call ): array => $call->to_array(), $this->calls ) ] + get_object_vars( $this );
	}

	public function bytes(): int {
		return strlen( Json::encode( $this->to_array() ) );
	}

	/**
	 * @return string JSON, or nothing if the arguments are no object or are too large.
	 */
	private static function as_object( mixed $arguments ): string {
		try {
			$json = in_array( $arguments, [ null, [] ], true ) ? '{}' : Json::encode( $arguments );
		} catch ( JsonException ) {
			return '';
		}
		return str_starts_with( $json, '{' ) && strlen( $json ) <= self::MAX_ARGUMENT_BYTES && is_array( json_decode( $json, true, 64 ) ) ? $json : '';
	}
}
