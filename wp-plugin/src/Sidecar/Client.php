<?php

declare( strict_types=1 );

namespace SeluBridge\Sidecar;

use SeluBridge\Catalog\Tool;
use SeluBridge\Json;
use SeluBridge\Support\Failure;

/**
 * Calls the sidecar's API for the catalog, tool calls and files.
 */
final class Client {
	private const WAIT_SECONDS   = 25;
	private const MARGIN_SECONDS = 3;

	public function __construct( private readonly Connection $connection ) {
	}

	/**
	 * @param array<string, mixed> $request
	 * @return array<array-key, mixed>
	 */
	public function catalog( array $request ): array {
		return (array) Json::as_arrays( $this->transport()->send( '/v1/catalog', [ 'body' => Json::encode( $request ) ] )->json( 'capabilities' ) );
	}

	/**
	 * @param string               $arguments JSON, which is passed on as it is.
	 * @param array<string, mixed> $context   The other keys of the request.
	 * @return array<array-key, mixed> Holds either `result` or `pending`, and perhaps `meta`.
	 * @throws Failure If the call failed.
	 */
	public function invoke( Tool $tool, string $arguments, array $context ): array {
		$path = '/v1/invoke/' . rawurlencode( $tool->capability->definition->id ) . '/' . rawurlencode( $tool->definition->name );
		$body = '{"arguments":' . $arguments . ',' . substr( Json::encode( $context + [ 'wait_seconds' => self::wait() ] ), 1 );
		return $this->transport()->send( $path, [ 'body' => $body ] )->json( 'result', 'pending' );
	}

	/**
	 * @return array<array-key, mixed> As from invoke().
	 */
	public function call( string $id ): array {
		return ( new Transport( $this->connection, self::MARGIN_SECONDS ) )->send( '/v1/calls/' . rawurlencode( $id ), [ 'method' => 'GET' ] )->json( 'result', 'pending' );
	}

	/**
	 * @param array<string, string> $query
	 * @return array<array-key, mixed>
	 */
	public function upload( string $file, array $query ): array {
		try {
			return $this->transport()->send_file( '/v1/files?' . http_build_query( $query, '', '&' ), $file )->json( 'artifact_id' );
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
		$response = $this->transport()->send( $path, [ 'method' => 'GET', 'stream' => true, 'filename' => $target ] );
		$filename = $response->header( 'selu-filename' );
		return '' !== $filename ? [ rawurldecode( $filename ), $response->header( 'content-type' ) ] : throw $response->failure_in_file( $target );
	}

	/**
	 * The longest time, in seconds, that a PHP worker waits for a call.
	 */
	public static function longest_request(): int {
		return self::wait() + self::MARGIN_SECONDS;
	}

	private static function wait(): int {
		return defined( 'SELU_BRIDGE_WAIT_SECONDS' ) ? max( 1, (int) constant( 'SELU_BRIDGE_WAIT_SECONDS' ) ) : self::WAIT_SECONDS;
	}

	private function transport(): Transport {
		return new Transport( $this->connection, self::longest_request() );
	}
}
