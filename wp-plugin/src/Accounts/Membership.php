<?php

declare( strict_types=1 );

namespace SeluBridge\Accounts;

use SeluBridge\Support\Charset;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Lock;
use WP_User;
use wpdb;

/**
 * Finds or makes the account that a mailed code opens, and gives it a role on this site.
 */
final class Membership {
	/**
	 * Whether a code that is mailed to this address, in lower case, may sign its reader in.
	 */
	public static function may_use_code( string $email ): bool {
		$user = get_user_by( 'email', $email );
		if ( false === $user ) {
			return Customers::may_sign_up() && ( ! is_multisite() || self::network_allows( $email ) );
		}
		// The database also finds an address that differs in its accents, which may be someone else's.
		return strtolower( $user->user_email ) === $email && Customers::is_customer( $user ) && ( self::is_member( $user->ID ) || Customers::may_sign_up() );
	}

	/**
	 * Finds or makes the account of someone who has shown that the address is theirs.
	 *
	 * @throws Failure If a code may not open it.
	 */
	public static function account( string $email, string $name ): WP_User {
		// Locked, because WordPress has no unique key on the address.
		return Lock::hold(
			'sign-up',
			static function () use ( $email, $name ): WP_User {
				$refusal = new Failure( 'forbidden', __( 'This address cannot sign in with a code. Log in with a password.', 'selu-bridge' ), 403 );
				$found   = self::may_use_code( $email ) ? get_user_by( 'email', $email ) : throw $refusal;
				$id      = false === $found ? self::create( $email, $name ) : $found->ID;
				self::join( $id );
				// Again, because another plugin may give a new member more than their role has.
				$user = Customers::is_customer( new WP_User( $id ) ) ? new WP_User( $id ) : throw $refusal;
				AddressChange::confirm( $user );
				return $user;
			}
		);
	}

	/**
	 * The user with the role that they have here, or that join() would give them. A login is valid on every site of a
	 * network, also where its user has no role.
	 *
	 * @throws Failure If they have none, and cannot get one.
	 */
	public static function as_member( WP_User $user ): WP_User {
		if ( self::is_member( $user->ID ) ) {
			return $user;
		}
		$member        = clone $user;
		$member->roles = [ Customers::chosen_role() ];
		return Customers::may_sign_up() ? $member : throw new Failure( 'forbidden', __( 'Your account belongs to another site of this network. Ask this site’s owner to add you.', 'selu-bridge' ), 403 );
	}

	public static function join( int $user ): void {
		if ( ! self::is_member( $user ) && Customers::may_sign_up() ) {
			add_user_to_blog( get_current_blog_id(), $user, Customers::chosen_role() );
		}
	}

	public static function is_member( int $user ): bool {
		return is_user_member_of_blog( $user ) || is_super_admin( $user );
	}

	/**
	 * A network may allow or ban some domains.
	 */
	private static function network_allows( string $email ): bool {
		$allowed = array_filter( (array) get_site_option( 'limited_email_domains', [] ), is_string( ... ) );
		return ! is_email_address_unsafe( $email ) && ( [] === $allowed || in_array( explode( '@', $email )[1] ?? '', array_map( strtolower( ... ), $allowed ), true ) );
	}

	/**
	 * The login is made from the name and not from the address, because WordPress may show it in public.
	 */
	private static function create( string $email, string $name ): int {
		/** @var wpdb $wpdb */
		$wpdb = $GLOBALS['wpdb'];
		$stem = substr( (string) preg_replace( '/[^a-z0-9]/', '', strtolower( remove_accents( $name ) ) ), 0, 30 );
		do {
			$login = ( '' === $stem ? 'customer' : $stem ) . random_int( 10_000, 999_999 );
		} while ( false !== username_exists( $login ) );
		$shown = '' === $name ? $login : Charset::with_entities( $wpdb->users, 'display_name', $name );
		$id    = wp_insert_user( wp_slash( [ 'user_login' => $login, 'user_email' => $email, 'user_pass' => wp_generate_password( 48 ), 'display_name' => $shown, 'nickname' => $shown, 'role' => Customers::chosen_role(), 'show_admin_bar_front' => 'false' ] ) );
		return is_wp_error( $id ) ? throw Failure::invalid( wp_strip_all_tags( $id->get_error_message() ) ) : $id;
	}
}
