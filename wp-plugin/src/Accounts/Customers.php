<?php

declare( strict_types=1 );

namespace SeluBridge\Accounts;

use SeluBridge\Auth\AgentAccounts;
use SeluBridge\Auth\SignIn;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Exposure;
use SeluBridge\Catalog\Tool;
use SeluBridge\Support\Options;
use SeluBridge\Support\Sites;
use WP_Role;
use WP_User;

/**
 * Decides which roles and accounts can do no more than a customer.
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
		return (string) ( Options::get( Options::PREFERENCES )['sign_up_role'] ?? self::default_role() );
	}

	public static function default_role(): string {
		return in_array( 'customer', self::roles(), true ) ? 'customer' : 'subscriber';
	}

	/**
	 * Sign-up stops if the chosen role is removed, or is given a privilege.
	 */
	public static function may_sign_up(): bool {
		return SignIn::is_set( 'sign_up' ) && in_array( self::chosen_role(), self::roles(), true );
	}

	public static function is_customer( WP_User $user ): bool {
		if ( is_super_admin( $user->ID ) || AgentAccounts::is_agent_only( $user->ID ) || ( is_multisite() && is_user_spammy( $user ) ) ) {
			return false;
		}
		// A login is valid on every site of a network.
		return ! in_array( false, Sites::each_of( $user->ID, static fn (): bool => self::is_customer_here( new WP_User( $user->ID ) ) ), true );
	}

	/**
	 * A role can also do more than a customer by having a tool that customers lack.
	 */
	private static function is_customer_here( WP_User $user ): bool {
		$ordinary = [ 'customer', self::chosen_role() ];
		$is_extra = static fn ( Tool $tool ): bool => Exposure::Off !== $tool->exposure
			&& [] !== array_intersect( $tool->roles, $user->roles )
			&& [] === array_intersect( $tool->roles, $ordinary );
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
}
