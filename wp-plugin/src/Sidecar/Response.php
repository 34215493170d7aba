<?php

declare( strict_types=1 );

namespace SeluBridge\Sidecar;

use JsonException;
use SeluBridge\Json;
use SeluBridge\Support\Failure;

/**
 * An HTTP response from the sidecar's address, read as a success or a Failure.
 */
final class Response {
	private const MAX_ERROR_BYTES = 65_536;

	private readonly int $status;

	/**
	 * @param array<array-key, mixed> $response Of wp_remote_request().
	 */
	public function __construct( private readonly array $response ) {
		$this->status = (int) wp_remote_retrieve_response_code( $response );
	}

	public function header( string $name ): string {
		$value = wp_remote_retrieve_header( $this->response, $name );
		return is_string( $value ) ? $value : '';
	}

	/**
	 * @param string ...$keys A successful response has at least one of these keys.
	 * @return array<array-key, mixed>
	 */
	public function json( string ...$keys ): array {
		$answer = self::decode( wp_remote_retrieve_body( $this->response ) );
		return $this->status < 300 && [] !== array_intersect( $keys, array_keys( $answer ) ) ? $answer : throw $this->failure( $answer );
	}

	/**
	 * The error of a response whose body was streamed into a file.
	 */
	public function failure_in_file( string $file ): Failure {
		return $this->failure( self::decode( (string) file_get_contents( $file, length: self::MAX_ERROR_BYTES ) ) );
	}

	/**
	 * @param array<array-key, mixed> $answer
	 * @return array<string, mixed> Empty unless the tool tried to reach a host.
	 */
	public static function hosts( array $answer ): array {
		$hosts = (array) ( ( (array) ( $answer['meta'] ?? [] ) )['hosts'] ?? [] );
		return [] === array_filter( $hosts ) ? [] : [ 'hosts' => $hosts ];
	}

	/**
	 * @return array<array-key, mixed>
	 */
	private static function decode( string $text ): array {
		try {
			return (array) Json::decode( $text );
		} catch ( JsonException ) {
			return [];
		}
	}

	/**
	 * @param array<array-key, mixed> $answer
	 */
	private function failure( array $answer ): Failure {
		$error = (array) ( $answer['error'] ?? [] );
		if ( ! is_string( $error['code'] ?? null ) || ! is_string( $error['message'] ?? null ) ) {
			/* translators: %d: An HTTP status. */
			$message = __( 'What answers at the sidecar’s address is not a Selu Bridge sidecar (HTTP %d). Check the address and any proxy in between.', 'selu-bridge' );
			return new Failure( 'sidecar_unreachable', sprintf( $message, $this->status ), 502, 'maybe' );
		}
		if ( 401 === $this->status ) {
			// Passing the 401 on would tell the caller that their own login is wrong.
			return new Failure( 'sidecar_unreachable', __( 'The sidecar refused this site’s token. An administrator must enter the right one under Selu Bridge → Settings.', 'selu-bridge' ), 502 );
		}
		$meta          = (array) ( $answer['meta'] ?? [] );
		$extra         = self::hosts( $answer ) + array_intersect_key( $error, [ 'retry_after' => true ] ) + array_intersect_key( $meta, [ 'crashed' => true ] );
		$failure       = new Failure( $error['code'], $error['message'], $this->status, (string) ( $error['ran'] ?? 'maybe' ), $extra );
		$failure->meta = $meta;
		return $failure;
	}
}
