<?php

declare( strict_types=1 );

namespace SeluBridge\Accounts;

use SeluBridge\Auth\AgentConnections;
use SeluBridge\Credentials\Credentials;
use SeluBridge\Support\Mail;
use SeluBridge\Support\Readable;
use SeluBridge\Support\Sites;
use WP_Application_Passwords;
use WP_Session_Tokens;
use WP_User;

/**
 * WordPress lets a user give their account any email address, without proof. A stranger could so prepare an account
 * for someone's address, and keep their own way into it. So the first code after a change closes all other ways in.
 */
final class AddressChange {

	/** A hash of the address that the account had when a code last opened it, or before it first changed. */
	private const META = 'selu_bridge_known_address';

	/**
	 * Runs on profile_update, for an account whose address has changed. Also while sign-in is off, as it may be
	 * switched on later, or be on for another site of the network.
	 */
	public static function note( WP_User $before ): void {
		add_user_meta( $before->ID, self::META, self::hash( $before ), unique: true );
	}

	/**
	 * Call it when a code has proven the account's present address.
	 */
	public static function confirm( WP_User $user ): void {
		if ( self::has_changed( $user ) ) {
			self::end_other_access( $user );
		}
		update_user_meta( $user->ID, self::META, self::hash( $user ) );
	}

	/**
	 * Removes the hash, but remembers that there was a change.
	 */
	public static function erase( int $user ): void {
		self::has_changed( new WP_User( $user ) ) ? update_user_meta( $user, self::META, 'erased' ) : delete_user_meta( $user, self::META );
	}

	private static function has_changed( WP_User $user ): bool {
		return $user->exists() && ! in_array( get_user_meta( $user->ID, self::META, true ), [ '', self::hash( $user ) ], true );
	}

	private static function end_other_access( WP_User $user ): void {
		wp_set_password( wp_generate_password( 48 ), $user->ID );
		// A further change of address, which one click would confirm.
		delete_user_meta( $user->ID, '_new_email' );
		WP_Session_Tokens::get_instance( $user->ID )->destroy_all();
		WP_Application_Passwords::delete_all_application_passwords( $user->ID );
		Sites::each_of( $user->ID, static fn (): int => AgentConnections::erase( $user->ID ) + Credentials::erase( $user->ID ) );
		Mail::send(
			[ $user->user_email ],
			__( 'Your account has a new email address', 'selu-bridge' ),
			/* translators: %s: The site's name. */
			sprintf( __( 'You have signed in to %s, to an account that had another email address before.', 'selu-bridge' ), Readable::site_name() ),
			__( 'So that nobody else can use it, its password, other logins, connected agents and stored keys have been removed. You can set them up again.', 'selu-bridge' )
		);
	}

	private static function hash( WP_User $user ): string {
		return hash( 'sha256', strtolower( $user->user_email ) );
	}
}
