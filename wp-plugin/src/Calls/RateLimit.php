<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Catalog\Tool;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Table;
use SeluBridge\Support\Failure;

/**
 * Limits each user's calls to a tool in a sliding window, counted in the ledger. Use it under the user's lock.
 * A call that the plugin or the sidecar refused does not count. One that a person was asked to approve does.
 */
final class RateLimit {
	/**
	 * @throws Failure If the user has used the limit up.
	 */
	public static function check( Tool $tool, Entry $entry ): void {
		$limit = $tool->rate_limit();
		if ( null === $limit ) {
			return;
		}
		$since    = Entry::now() - $limit['seconds'] * 1000;
		$blocking = Table::rows(
			"SELECT created_at FROM {calls} WHERE user_id = %d AND created_at > %d AND ability = %s AND NOT ( ran = 'no' AND state IN ( %s, %s, %s ) )
			ORDER BY created_at DESC LIMIT %d, 1",
			$entry->user_id,
			$since,
			$entry->ability,
			Entry::REFUSED,
			Entry::FAILED,
			Entry::REPEAT,
			$limit['calls'] - 1
		);
		if ( [] !== $blocking ) {
			$wait = (int) ceil( ( (int) $blocking[0]['created_at'] - $since ) / 1000 );
			/* translators: 1: An ability's name, 2: A number of calls, 3, 4: Numbers of seconds. */
			$message = __( 'You have reached the limit for %1$s, %2$d in %3$d seconds. Try again in %4$d seconds.', 'selu-bridge' );
			throw new Failure( 'rate_limited', sprintf( $message, $tool->ability, $limit['calls'], $limit['seconds'], $wait ), 429, 'no', [ 'retry_after' => $wait ] );
		}
	}
}
