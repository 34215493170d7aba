<?php

declare( strict_types=1 );

namespace SeluBridge\Accounts;

use SeluBridge\Auth\AgentAccounts;
use SeluBridge\Auth\SignIn;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Exposure;
use SeluBridge\Catalog\Tool;
use SeluBridge\Support\Charset;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Lock;
use SeluBridge\Support\Options;
use SeluBridge\Support\Sites;
use WP_Role;
use WP_User;
use wpdb;

/**
 * Decides which accounts a mailed code may open, and makes new ones.
 */
final class Customers {

	/** A plugin can give a permission at run time, without storing it. So these are asked for as well. */
	private const PRIVILEGES = [ 'selu_bridge_staff', 'manage_options', 'manage_woocommerce', 'edit_posts', 'edit_others_posts', 'edit_pages', 'upload_files', 'moderate_comments', 'list_users', 'edit_theme_options' ];

	/**
	 * @return list<string> The roles that have no privileges.
	 */
	public static function roles(): array {
		$is_plain = static fn ( WP_Role $role ): bool => self::are_harmless( $role->capabilities );
		return array_map( strval( ... ), array_keys( array_filter( wp_roles()->role_objects, $is_plain ) ) );
	}

	/**
	 * The role for new accounts. Until the owner chooses one, it is WooCommerce's if the site has that.
	 */
	public static function chosen_role(): string {
		return (string) ( Options::get( Options::PREFERENCES )['sign_up_role'] ?? ( in_array( 'customer', self::roles(), true ) ? 'customer' : 'subscriber' ) );
	}

	/**
	 * Sign-up stops if the chosen role is removed, or is given a privilege.
	 */
	public static function may_sign_up(): bool {
		return SignIn::is_set( 'sign_up' ) && in_array( self::chosen_role(), self::roles(), true );
	}

	/**
	 * Whether a code that is mailed to this address, in lower case, may sign its reader in.
	 */
	public static function may_use_code( string $email ): bool {
		$user = get_user_by( 'email', $email );
		if ( false === $user ) {
			return self::may_sign_up() && ( ! is_multisite() || self::network_allows( $email ) );
		}
		// The database also finds an address that differs in its accents, which may be someone else's.
		return strtolower( $user->user_email ) === $email && self::is_customer( $user ) && ( self::is_member( $user->ID ) || self::may_sign_up() );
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
				$user = self::is_customer( new WP_User( $id ) ) ? new WP_User( $id ) : throw $refusal;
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
		$member->roles = [ self::chosen_role() ];
		return self::may_sign_up() ? $member : throw new Failure( 'forbidden', __( 'Your account belongs to another site of this network. Ask this site’s owner to add you.', 'selu-bridge' ), 403 );
	}

	public static function join( int $user ): void {
		if ( ! self::is_member( $user ) && self::may_sign_up() ) {
			add_user_to_blog( get_current_blog_id(), $user, self::chosen_role() );
		}
	}

	private static function is_member( int $user ): bool {
		return ! is_multisite() || is_user_member_of_blog( $user ) || is_super_admin( $user );
	}

	private static function is_customer( WP_User $user ): bool {
		if ( is_super_admin( $user->ID ) || AgentAccounts::is_agent_only( $user->ID ) || ( is_multisite() && is_user_spammy( $user ) ) ) {
			return false;
		}
		// A login is valid on every site of a network.
		return ! in_array( false, Sites::each_of( $user->ID, static fn (): bool => self::is_customer_here( new WP_User( $user->ID ) ) ), true );
	}

	/**
	 * A network may allow or ban some domains.
	 */
	private static function network_allows( string $email ): bool {
		$allowed = array_filter( (array) get_site_option( 'limited_email_domains', [] ), is_string( ... ) );
		return ! is_email_address_unsafe( $email ) && ( [] === $allowed || in_array( explode( '@', $email )[1] ?? '', array_map( strtolower( ... ), $allowed ), true ) );
	}

	/**
	 * A role can also do more than a customer by having a tool that customers lack.
	 */
	private static function is_customer_here( WP_User $user ): bool {
		$is_extra = static fn ( Tool $tool ): bool => Exposure::Off !== $tool->exposure
			&& [] !== array_intersect( $tool->roles, $user->roles )
			&& [] === array_intersect( $tool->roles, [ 'customer', self::chosen_role() ] );
		$held     = array_fill_keys( array_filter( self::PRIVILEGES, $user->has_cap( ... ) ), true ) + array_diff_key( $user->allcaps, array_flip( $user->roles ) );
		return self::are_harmless( $held ) && [] === array_filter( Catalog::current()->tools, $is_extra );
	}

	/**
	 * @param array<array-key, mixed> $permissions As WordPress keeps them: whether each is given, by its name.
	 */
	private static function are_harmless( array $permissions ): bool {
		/** @var list<string> $harmless */
		$harmless = apply_filters( 'selu_bridge_customer_permissions', [ 'read', 'level_0' ] );
		return [] === array_diff( array_keys( array_filter( $permissions ) ), array_diff( $harmless, [ 'selu_bridge_staff', 'manage_options' ] ) );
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
		$id    = wp_insert_user( wp_slash( [ 'user_login' => $login, 'user_email' => $email, 'user_pass' => wp_generate_password( 48 ), 'display_name' => $shown, 'nickname' => $shown, 'role' => self::chosen_role() ] ) );
		return is_wp_error( $id ) ? throw Failure::invalid( wp_strip_all_tags( $id->get_error_message() ) ) : $id;
	}
}
