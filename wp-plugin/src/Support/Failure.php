<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

use RuntimeException;
use WP_Error;

/**
 * The plugin's one exception. Any method that uses the database or the sidecar can throw it. Its message must make
 * sense alone, because MCP drops error codes.
 */
final class Failure extends RuntimeException {
	/** @var array<array-key, mixed> What the sidecar sent beside its error. */
	public array $meta = [];

	/**
	 * @param string                  $ran   Whether the tool ran: no, yes or maybe.
	 * @param array<array-key, mixed> $extra More for the error's data.
	 */
	public function __construct(
		public readonly string $reason,
		string $message,
		public readonly int $status,
		public readonly string $ran = 'no',
		public readonly array $extra = [],
	) {
		parent::__construct( $message );
	}

	public static function invalid( string $message ): self {
		return new self( 'invalid_request', $message, 400 );
	}

	public static function upload_too_large(): self {
		/* translators: %s: A size, such as "2 MB". */
		return new self( 'too_large', sprintf( __( 'The file is over this server’s upload limit of %s.', 'selu-bridge' ), (string) size_format( wp_max_upload_size() ) ), 413 );
	}

	/**
	 * Runs the work, and returns a Failure as a WP_Error instead of throwing it.
	 *
	 * @template T
	 * @param callable(): T $work
	 * @return T|WP_Error
	 */
	public static function caught( callable $work ): mixed {
		try {
			return $work();
		} catch ( Failure $failure ) {
			return new WP_Error( "selu_bridge_{$failure->reason}", $failure->getMessage(), [ 'status' => $failure->status ] + array_intersect_key( $failure->extra, [ 'fields' => true ] ) );
		}
	}

	/**
	 * A copy with a sentence added to its message.
	 *
	 * @param array<string, mixed> $extra
	 */
	public function with_note( string $sentence, array $extra = [] ): self {
		return new self( $this->reason, "{$this->getMessage()} {$sentence}", $this->status, $this->ran, $extra + $this->extra );
	}

	/**
	 * The message, ending with whether the tool ran.
	 */
	public function full_message(): string {
		$consequence = match ( true ) {
			'no' === $this->ran            => __( 'The tool did not run.', 'selu-bridge' ),
			'yes' !== $this->ran           => __( 'The tool may have run, so check before you repeat the call.', 'selu-bridge' ),
			'tool_error' === $this->reason => __( 'The tool ran and answered with this error.', 'selu-bridge' ),
			default                        => __( 'The tool ran.', 'selu-bridge' ),
		};
		return "{$this->getMessage()}\n{$consequence}";
	}

	public function to_call_error( string $call_id ): WP_Error {
		$data = [ 'status' => $this->status, 'ran' => $this->ran, 'call_id' => $call_id ];
		return new WP_Error( "selu_bridge_{$this->reason}", $this->full_message(), $data + $this->extra );
	}

	/**
	 * @return array<string, mixed>
	 */
	public function to_array(): array {
		return [ 'code' => $this->reason, 'message' => $this->getMessage(), 'status' => $this->status, 'ran' => $this->ran, 'extra' => $this->extra ];
	}

	/**
	 * @param array<array-key, mixed> $stored
	 */
	public static function from_array( array $stored ): self {
		return new self( (string) $stored['code'], (string) $stored['message'], (int) $stored['status'], (string) $stored['ran'], (array) $stored['extra'] );
	}
}
