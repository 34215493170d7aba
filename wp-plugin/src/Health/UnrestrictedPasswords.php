<?php

declare( strict_types=1 );

namespace SeluBridge\Health;

use SeluBridge\Catalog\Catalog;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Table;
use SeluBridge\Support\Failure;
use WP_Application_Passwords;

/**
 * Warns in Site Health when an agent's password would let it approve its own calls.
 */
final class UnrestrictedPasswords {
	private const RECENT_MS = 30 * 86_400_000;

	public static function check(): Finding {
		$found  = [] === Catalog::current()->stored ? [] : Failure::caught( self::unrestricted( ... ) );
		$advice = __( 'An ordinary application password has all of its user’s rights, so an agent that holds one could change the account and approve its own calls. An agent password works only on the tool routes.', 'selu-bridge' );
		if ( ! is_array( $found ) || [] === $found ) {
			return Finding::good( __( 'No unrestricted password has called a tool that needs confirmation', 'selu-bridge' ), $advice );
		}
		/* translators: %s: A list of users and their passwords' names. */
		$remedy = sprintf( __( 'Revoke and replace these: %s.', 'selu-bridge' ), implode( ', ', $found ) );
		return Finding::recommended( __( 'A tool that needs confirmation was called with an unrestricted password', 'selu-bridge' ), "{$advice} {$remedy}" );
	}

	/**
	 * @return list<string>
	 */
	private static function unrestricted(): array {
		$found = [];
		$query = "SELECT DISTINCT user_id, credential FROM {calls} WHERE created_at > %d AND confirm <> 'none' AND credential LIKE %s LIMIT 50";
		foreach ( Table::rows( $query, Entry::now() - self::RECENT_MS, 'password:%' ) as $row ) {
			$user     = get_userdata( (int) $row['user_id'] );
			$password = WP_Application_Passwords::get_user_application_password( (int) $row['user_id'], explode( ':', $row['credential'] )[1] );
			if ( false !== $user && null !== $password ) {
				$found[] = "{$user->user_login} ({$password['name']})";
			}
		}
		return $found;
	}
}
