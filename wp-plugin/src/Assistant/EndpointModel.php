<?php

declare( strict_types=1 );

namespace SeluBridge\Assistant;

use JsonException;
use Override;
use SeluBridge\Configuration\AssistantSettings;
use SeluBridge\Json;
use SeluBridge\Support\Failure;
use WordPress\AiClient\Messages\DTO\Message;
use WordPress\AiClient\Messages\DTO\MessagePart;
use WordPress\AiClient\Providers\Http\DTO\Request;
use WordPress\AiClient\Providers\Http\DTO\Response;
use WordPress\AiClient\Providers\Http\Enums\HttpMethodEnum;
use WordPress\AiClient\Providers\OpenAiCompatibleImplementation\AbstractOpenAiCompatibleTextGenerationModel;
use WordPress\AiClient\Results\DTO\Candidate;
use WordPress\AiClient\Results\DTO\GenerativeAiResult;
use WordPress\AiClient\Tools\DTO\FunctionCall;

/**
 * The AI client's model for chat completions, adjusted to what local servers send and accept.
 */
final class EndpointModel extends AbstractOpenAiCompatibleTextGenerationModel {
	/** Decoded, a reply can take nearly a hundred times as much memory. */
	public const MAX_REPLY_BYTES = 256 * 1024;

	/**
	 * @param array<string, string|list<string>> $headers
	 * @param string|array<string, mixed>|null   $data
	 */
	#[Override]
	protected function createRequest( HttpMethodEnum $method, string $path, array $headers = [], mixed $data = null ): Request {
		return new Request( $method, AssistantSettings::completions_url(), $headers, $data, $this->getRequestOptions() );
	}

	/**
	 * Sends each content as one string, because not every server takes a list of parts. A tool's answer keeps its
	 * umlauts, which small models misread as escapes.
	 *
	 * @param list<Message> $messages
	 * @return list<array<string, mixed>>
	 */
	#[Override]
	protected function prepareMessagesParam( array $messages, ?string $systemInstruction = null ): array {
		$as_text = static fn ( mixed $content ): string => is_array( $content ) ? self::text_in( $content ) : Json::encode( Json::decode( (string) $content ) );
		return array_map( static fn ( array $message ): array => array_replace( $message, [ 'content' => $as_text( $message['content'] ) ] ), parent::prepareMessagesParam( $messages, $systemInstruction ) );
	}

	#[Override]
	protected function parseResponseToGenerativeAiResult( Response $response ): GenerativeAiResult {
		if ( strlen( (string) $response->getBody() ) > self::MAX_REPLY_BYTES ) {
			/* translators: %s: A size, such as "256 KB". */
			throw new Failure( 'too_large', sprintf( __( 'The model’s reply is over the limit of %s.', 'selu-bridge' ), (string) size_format( self::MAX_REPLY_BYTES ) ), 502 );
		}
		return parent::parseResponseToGenerativeAiResult( $response );
	}

	/**
	 * Servers give other reasons for finishing than OpenAI's, or none, and the client would refuse the reply.
	 *
	 * @param array{message?: array{content?: mixed, tool_calls?: mixed, ...}, ...} $choiceData
	 */
	#[Override]
	protected function parseResponseChoiceToCandidate( array $choiceData, int $index ): Candidate {
		if ( is_array( $choiceData['message']['content'] ?? null ) ) {
			$choiceData['message']['content'] = self::text_in( $choiceData['message']['content'] );
		}
		if ( is_array( $choiceData['message']['tool_calls'] ?? null ) ) {
			// The client would make objects of all, also of those that are not used.
			$choiceData['message']['tool_calls'] = array_slice( $choiceData['message']['tool_calls'], 0, Model::calls_per_reply() );
		}
		/** @mago-expect analysis:possibly-invalid-argument The client checks the rest. */
		return parent::parseResponseChoiceToCandidate( [ 'finish_reason' => 'stop' ] + $choiceData, $index );
	}

	/**
	 * The client would turn arguments that are not JSON into none at all, and the tool would run with its defaults.
	 * Here they stay text, which is refused later.
	 *
	 * @param array<array-key, mixed> $toolCallData
	 */
	#[Override]
	protected function parseResponseChoiceMessageToolCallPart( array $toolCallData ): ?MessagePart {
		$function  = (array) ( $toolCallData['function'] ?? [] );
		$arguments = $function['arguments'] ?? '';
		try {
			$arguments = is_string( $arguments ) ? Json::decode( '' === trim( $arguments ) ? '{}' : $arguments ) : $arguments;
		} catch ( JsonException ) {
			$arguments = $function['arguments'];
		}
		$id = $toolCallData['id'] ?? null;
		// Some servers need an id of exactly nine characters.
		return new MessagePart( new FunctionCall( is_string( $id ) ? $id : wp_generate_password( 9, false ), (string) ( $function['name'] ?? '' ), $arguments ) );
	}

	/**
	 * @param array<array-key, mixed> $parts
	 */
	private static function text_in( array $parts ): string {
		return implode( '', array_filter( array_map( static fn ( mixed $part ): mixed => ( (array) $part )['text'] ?? null, $parts ), is_string( ... ) ) );
	}
}
