<?php

declare( strict_types=1 );

namespace SeluBridge\Abilities;

use JsonException;
use JsonSerializable;
use SeluBridge\Json;
use SeluBridge\Json\Literal;
use WP_REST_Request;

/**
 * Writes a REST response itself when WordPress or the MCP Adapter would alter one of our results: they write 1.0 as 1,
 * and cannot write a Literal. It adds its filters only once it sees such a result.
 */
final class ExactJsonOutput {
	/** @var list<mixed> This request's results that WordPress would alter. */
	private static array $results = [];

	/** @var list<array{exact: mixed, rounded: string}> Those that an MCP server is about to send. */
	private static array $over_mcp = [];

	public static function watch( string $ability, mixed $_input, mixed $result ): void {
		$is_ours = str_starts_with( $ability, 'selu-bridge/' ) || null !== Registrar::registered_tool( $ability );
		if ( $is_ours && self::would_be_altered( $result ) ) {
			self::$results[] = $result;
			add_filter( 'mcp_adapter_tool_call_result', [ self::class, 'watch_mcp' ], PHP_INT_MAX );
			add_filter( 'rest_pre_echo_response', [ self::class, 'send' ], PHP_INT_MAX, 3 );
		}
	}

	/**
	 * The adapter's default server puts an ability's result under `data`.
	 */
	public static function watch_mcp( mixed $result ): mixed {
		if ( is_array( $result ) && ( self::is_watched( $result ) || self::is_watched( $result['data'] ?? null ) ) ) {
			self::$over_mcp[] = [ 'exact' => $result, 'rounded' => (string) wp_json_encode( $result ) ];
		}
		return $result;
	}

	/**
	 * @return mixed Null once the answer is written, which makes WordPress write nothing.
	 */
	public static function send( mixed $answer, mixed $_server, WP_REST_Request $request ): mixed {
		$exact = $request->has_param( '_jsonp' ) ? null : self::with_literals( $answer );
		if ( null === $exact ) {
			return $answer;
		}
		$flags = (int) apply_filters( 'rest_json_encode_options', $request->has_param( '_pretty' ) ? JSON_PRETTY_PRINT : 0, $request );
		// @mago-expect lint:no-unescaped-output
		echo Literal::written_by( static fn (): string => (string) wp_json_encode( $exact, $flags ) );
		return null;
	}

	private static function would_be_altered( mixed $result ): bool {
		try {
			return Json::encode( $result ) !== wp_json_encode( $result, Json::READABLE );
		} catch ( JsonException ) {
			// Another plugin's filter has put something there that is not from us.
			return false;
		}
	}

	private static function is_watched( mixed $value ): bool {
		return in_array( $value, self::$results, true );
	}

	/**
	 * @return mixed Null if the answer holds none of our results.
	 * @throws JsonException If a result has no JSON form.
	 */
	private static function with_literals( mixed $answer ): mixed {
		if ( self::is_watched( $answer ) ) {
			return self::literal( $answer );
		}
		$fields = self::fields( $answer );
		if ( self::is_watched( $fields['body'] ?? null ) ) {
			// Asked for with ?_envelope.
			return array_replace( $fields, [ 'body' => self::literal( $fields['body'] ) ] );
		}
		if ( [] === self::$over_mcp || ! array_is_list( $fields ) ) {
			return self::mcp_message( $fields );
		}
		$batch = array_filter( array_map( static fn ( mixed $message ): ?array => self::mcp_message( self::fields( $message ) ), $fields ) );
		return [] === $batch ? null : array_replace( $fields, $batch );
	}

	/**
	 * Puts the exact result into an MCP message. It relies only on the protocol's field names, because the adapter's
	 * classes differ between versions.
	 *
	 * @param array<array-key, mixed> $message
	 * @return array<array-key, mixed>|null
	 * @throws JsonException If a result has no JSON form.
	 */
	private static function mcp_message( array $message ): ?array {
		$result = self::fields( $message['result'] ?? null );
		$blocks = self::fields( $result['content'] ?? null );
		$block  = self::fields( $blocks[0] ?? null );
		foreach ( self::$over_mcp as $index => [ 'exact' => $exact, 'rounded' => $rounded ] ) {
			if ( ! self::is_same( $block['text'] ?? null, $rounded ) ) {
				continue;
			}
			array_splice( self::$over_mcp, $index, 1 );
			$blocks[0]         = array_replace( $block, [ 'text' => Json::encode( $exact ) ] );
			$result['content'] = $blocks;
			if ( self::is_same( wp_json_encode( $result['structuredContent'] ?? null ), $rounded ) ) {
				$result['structuredContent'] = self::literal( $exact );
			}
			return array_replace( $message, [ 'result' => $result ] );
		}
		return null;
	}

	/**
	 * Whether the text is still our result, ignoring notation. A result that another plugin changed is left alone.
	 */
	private static function is_same( mixed $text, string $rounded ): bool {
		return $text === $rounded || ( is_string( $text ) && wp_json_encode( json_decode( $text, true ) ) === wp_json_encode( json_decode( $rounded, true ) ) );
	}

	/**
	 * Encoded as ASCII like the rest of the response, whose declared charset may not be UTF-8.
	 *
	 * @throws JsonException If the value has no JSON form.
	 */
	private static function literal( mixed $value ): Literal {
		return new Literal( Json::encode( $value, 0 ) );
	}

	/**
	 * @return array<array-key, mixed>
	 */
	private static function fields( mixed $value ): array {
		return (array) ( $value instanceof JsonSerializable ? $value->jsonSerialize() : $value );
	}
}
