<?php

declare( strict_types=1 );

namespace SeluBridge\Ledger;

use SeluBridge\Auth\Staff;
use WP_User;

/**
 * The users whom one capability may have mailed: staff, and those who have called it.
 */
final class Recipients {
	/** A user option, with a list of installations. The ledger forgets a call long before an appointment may be due. */
	private const CALLED = 'selu_bridge_called';

	public function __construct( private readonly string $installation ) {
	}

	public static function forget( int $user ): void {
		delete_user_option( $user, self::CALLED );
	}

	public function remember( int $user ): void {
		$called = self::called_by( $user );
		if ( ! in_array( $this->installation, $called, true ) ) {
			update_user_option( $user, self::CALLED, [ ...$called, $this->installation ] );
		}
	}

	/**
	 * @param string $name A user's id, or "staff".
	 * @return array<int, WP_User> By id. Empty for anyone who may not be named.
	 */
	public function named( string $name ): array {
		$users = [];
		foreach ( 'staff' === $name ? Staff::users() : [ new WP_User( (int) $name ) ] as $user ) {
			if ( $user->exists() && '' !== $user->user_email && ( $user->has_cap( Staff::PERMISSION ) || $this->has_called( $user->ID ) ) ) {
				$users[ $user->ID ] = $user;
			}
		}
		return $users;
	}

	private function has_called( int $user ): bool {
		return in_array( $this->installation, self::called_by( $user ), true )
			|| [] !== Table::rows( "SELECT id FROM {calls} WHERE user_id = %d AND installation = %s AND ran <> 'no' LIMIT 1", $user, $this->installation );
	}

	/**
	 * @return array<array-key, mixed>
	 */
	private static function called_by( int $user ): array {
		return array_filter( (array) get_user_option( self::CALLED, $user ) );
	}
}
