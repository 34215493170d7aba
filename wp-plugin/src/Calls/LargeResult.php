<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Auth\Caller;
use SeluBridge\Configuration\Preferences;
use SeluBridge\Files\FileStore;
use SeluBridge\Json;
use SeluBridge\Support\Failure;

/**
 * Replaces a large result with a link to a file when the call came over MCP, because clients cut or refuse large
 * results.
 */
final class LargeResult {
	/**
	 * @param array<array-key, mixed> $answer
	 * @return array<array-key, mixed>
	 */
	public static function fit( Caller $caller, array $answer ): array {
		if ( ! $caller->channel->is_mcp() || ! array_key_exists( 'result', $answer ) ) {
			return $answer;
		}
		$json = Json::encode( $answer['result'] );
		if ( strlen( $json ) <= Preferences::number( 'max_result_bytes' ) ) {
			return $answer;
		}
		/* translators: %s: A number of bytes. */
		$notice = sprintf( __( 'The result has %s bytes, too many to show here.', 'selu-bridge' ), number_format( strlen( $json ) ) );
		try {
			$file = ( new FileStore( $caller->user ) )->put_text( $json, 'result.json', 'application/json' );
		} catch ( Failure $failure ) {
			throw new Failure( 'too_large', "{$notice} {$failure->getMessage()}", 413, 'yes' );
		}
		$notice .= ' ' . __( 'The tool ran; give the user the file’s url, or ask for less at a time.', 'selu-bridge' );
		return array_replace( $answer, [ 'result' => [ 'artifact' => $file ], 'notice' => trim( (string) ( $answer['notice'] ?? '' ) . " {$notice}" ) ] );
	}
}
