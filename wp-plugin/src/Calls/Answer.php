<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Files\FileStore;
use SeluBridge\Sidecar\Response;

/**
 * Converts the sidecar's response to a call into what the ability returns.
 */
final class Answer {
	/**
	 * @param array<array-key, mixed> $answer
	 * @return array<array-key, mixed>
	 */
	public static function from( array $answer ): array {
		if ( ! array_key_exists( 'result', $answer ) ) {
			return [ 'pending' => $answer['pending'] ];
		}
		$meta = (array) ( $answer['meta'] ?? [] );
		return [ 'result' => FileStore::with_urls( $answer['result'], (array) ( $meta['files'] ?? [] ) ) ]
			+ array_intersect_key( $meta, [ 'notice' => true ] )
			+ Response::hosts( $answer );
	}
}
