<?php

declare( strict_types=1 );

namespace SeluBridge\Sidecar;

use SeluBridge\Json;
use SeluBridge\Support\Failure;

/**
 * Calls the sidecar's API for this site's calls that no tool has been given yet.
 */
final class WaitingCalls {
	/**
	 * @return array<array-key, string|null> The label that each was sent with, by its id.
	 */
	public static function labels(): array {
		/** @var list<array{call_id: string, label: string|null}> $calls */
		$calls = self::send( '', [ 'method' => 'GET' ] )->json( 'calls' )['calls'];
		return array_column( $calls, 'label', 'call_id' );
	}

	/**
	 * Whether the sidecar knows the call, which may have started or ended.
	 */
	public static function has_arrived( string $call_id ): bool {
		$response = Management::transport( Management::READ_SECONDS )->send( '/v1/calls/' . rawurlencode( $call_id ), [ 'method' => 'GET' ] );
		$answer   = Failure::caught( static fn (): array => $response->json( 'result', 'pending' ) );
		return is_array( $answer ) || 'selu_bridge_unknown_call' !== $answer->get_error_code();
	}

	/**
	 * @param list<string> $call_ids
	 * @return list<string> Those that had still not started, and now never will.
	 */
	public static function cancel( array $call_ids ): array {
		/** @var list<string> */
		return [] === $call_ids ? [] : self::send( '/cancel', [ 'body' => Json::encode( [ 'call_ids' => $call_ids ] ) ] )->json( 'cancelled' )['cancelled'];
	}

	/**
	 * @param array<string, mixed> $options
	 */
	private static function send( string $part, array $options ): Response {
		return Management::transport( Management::READ_SECONDS )->send( "/v1/queue{$part}?site=" . SiteIdentity::id(), $options );
	}
}
