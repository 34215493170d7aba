<?php

declare( strict_types=1 );

namespace SeluBridge\Sidecar;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Tool;
use SeluBridge\Json;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Lock;

/**
 * Calls the sidecar's API for the catalog, tool calls and files.
 */
final class Client {
	private const WAIT_SECONDS       = 25;
	private const SHORT_WAIT_SECONDS = 2;
	private const MARGIN_SECONDS     = 3;
	/** Few enough to leave a worker free in a pool of five, with one more that probes a silent sidecar. */
	private const WAITING_WORKERS = 3;

	public function __construct( private readonly Connection $connection ) {
	}

	/**
	 * @param array<string, mixed> $request
	 * @return array<array-key, mixed>
	 */
	public function catalog( array $request ): array {
		return (array) Json::as_arrays( ( new Transport( $this->connection, self::longest_request() ) )->send( '/v1/catalog', [ 'body' => Json::encode( $request ) ] )->json( 'capabilities' ) );
	}

	/**
	 * @param string               $arguments JSON, which is passed on as it is.
	 * @param array<string, mixed> $context   The other keys of the request.
	 * @return array<array-key, mixed> Holds either `result` or `pending`, and perhaps `meta`.
	 * @throws Failure If the call failed.
	 */
	public function invoke( Tool $tool, string $arguments, array $context ): array {
		return $this->run( [ 'invoke', $tool->capability->definition->id, $tool->definition->name ], $arguments, $context );
	}

	/**
	 * @param array<string, mixed> $context
	 * @return array<array-key, mixed> Holds `arguments` and `summary`.
	 */
	public function prepare( Tool $tool, string $arguments, array $context ): array {
		return self::finished( $this->run( [ 'prepare', $tool->capability->definition->id, $tool->definition->name ], $arguments, $context ) );
	}

	/**
	 * @param array<string, mixed> $context
	 * @return array<array-key, mixed>
	 */
	public function hook( Capability $capability, string $hook, array $context ): array {
		return self::finished( $this->run( [ 'hooks', $capability->definition->id, $hook ], '{}', $context ) );
	}

	/**
	 * @return array<array-key, mixed> As from invoke().
	 */
	public function call( string $id ): array {
		// The answer comes at once, so this waits less long than limited() allows.
		$ask = fn (): Response => ( new Transport( $this->connection, self::MARGIN_SECONDS ) )->send( '/v1/calls/' . rawurlencode( $id ), [ 'method' => 'GET' ] );
		return $this->limited( $ask )->json( 'result', 'pending' );
	}

	/**
	 * @param array<string, string> $query
	 * @return array<array-key, mixed>
	 */
	public function upload( string $file, array $query ): array {
		try {
			$path = '/v1/files?' . http_build_query( $query, '', '&' );
			return $this->limited( static fn ( Transport $transport ): Response => $transport->send_file( $path, $file ) )->json( 'artifact_id' );
		} catch ( Failure $failure ) {
			// Rethrown with ran = no: a failed upload has run no tool.
			throw new Failure( $failure->reason, $failure->getMessage(), $failure->status );
		}
	}

	/**
	 * @param array<string, string> $query
	 * @return array{string, string} The file's name and type.
	 */
	public function download( string $id, array $query, string $target ): array {
		$path     = '/v1/files/' . rawurlencode( $id ) . '?' . http_build_query( $query, '', '&' );
		$response = $this->limited( static fn ( Transport $transport ): Response => $transport->send( $path, [ 'method' => 'GET', 'stream' => true, 'filename' => $target ] ) );
		$filename = $response->header( 'selu-filename' );
		return '' !== $filename ? [ rawurldecode( $filename ), $response->header( 'content-type' ) ] : throw $response->failure_in_file( $target );
	}

	/**
	 * The longest time, in seconds, that a PHP worker waits for a call.
	 */
	public static function longest_request(): int {
		return self::wait() + self::MARGIN_SECONDS;
	}

	/**
	 * @param list<string>         $route
	 * @param array<string, mixed> $context
	 * @return array<array-key, mixed>
	 */
	private function run( array $route, string $arguments, array $context ): array {
		$path = '/v1/' . implode( '/', array_map( rawurlencode( ... ), $route ) );
		return $this->limited(
			static function ( Transport $transport, int $wait ) use ( $path, $arguments, $context ): Response {
				$body = '{"arguments":' . $arguments . ',' . substr( Json::encode( $context + [ 'wait_seconds' => $wait ] ), 1 );
				return $transport->send( $path, [ 'body' => $body ] );
			},
			self::SHORT_WAIT_SECONDS
		)->json( 'result', 'pending' );
	}

	/**
	 * Nobody asks for a hook's answer later, so one that is still running has failed.
	 *
	 * @param array<array-key, mixed> $answer
	 * @return array<array-key, mixed>
	 */
	private static function finished( array $answer ): array {
		return array_key_exists( 'result', $answer )
			? (array) $answer['result']
			: throw new Failure( 'timeout', __( 'The capability did not answer in time. Try again.', 'selu-bridge' ), 504 );
	}

	/**
	 * Sends a request that any user can cause. Only a few PHP workers wait for the sidecar unconditionally. Each further
	 * one first makes sure that it is answering, and then waits for at most `$short_wait` seconds.
	 *
	 * @param callable(Transport, int): Response $send Gets the seconds that it may wait.
	 */
	private function limited( callable $send, int $short_wait = PHP_INT_MAX ): Response {
		// Before a place is taken, so that a silent sidecar ties up none.
		Silence::check( $this->connection );
		return Lock::try_one_of(
			'waiting',
			self::setting( 'SELU_BRIDGE_WAITING_WORKERS', self::WAITING_WORKERS ),
			function ( ?string $lock ) use ( $send, $short_wait ): Response {
				if ( null === $lock ) {
					Silence::probe( $this->connection );
				}
				$wait = null === $lock ? min( self::wait(), $short_wait ) : self::wait();
				return $send( new Transport( $this->connection, $wait + self::MARGIN_SECONDS ), $wait );
			}
		);
	}

	private static function wait(): int {
		return self::setting( 'SELU_BRIDGE_WAIT_SECONDS', self::WAIT_SECONDS );
	}

	/**
	 * @return positive-int
	 */
	private static function setting( string $constant, int $default ): int {
		return max( 1, defined( $constant ) ? (int) constant( $constant ) : $default );
	}
}
