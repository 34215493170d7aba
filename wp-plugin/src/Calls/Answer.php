<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Files\FileStore;
use SeluBridge\Ledger\Entry;
use SeluBridge\Sidecar\Response;

/**
 * Converts the sidecar's response to a call into what the ability returns.
 */
final class Answer {
	/**
	 * Also gives the entry the mail that the tool has asked for, which the caller must not see.
	 *
	 * @param array<array-key, mixed> $answer
	 * @return array<array-key, mixed>
	 */
	public static function from( array $answer, Entry $entry ): array {
		if ( ! array_key_exists( 'result', $answer ) ) {
			return [ 'pending' => $answer['pending'] ];
		}
		$meta                     = (array) ( $answer['meta'] ?? [] );
		$entry->in_memory['mail'] = (array) ( $meta['notify'] ?? [] );
		// A visitor could not download them.
		$files = 0 === $entry->user_id ? [] : (array) ( $meta['files'] ?? [] );
		return [ 'result' => FileStore::with_urls( $answer['result'], $files ) ]
			+ array_intersect_key( $meta, [ 'notice' => true ] )
			+ Response::hosts( $answer );
	}
}
