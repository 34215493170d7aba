<?php

declare( strict_types=1 );

namespace SeluBridge\Auth;

use SeluBridge\Support\Options;
use WP_User;

/**
 * The users who see capabilities' views, may approve other people's calls and are told of them by email.
 */
final class Staff {
	public const PERMISSION = 'selu_bridge_staff';
	/** The role that the plugin adds on request. It has only `read` and the permission. */
	public const ROLE = 'selu_bridge_staff_member';

	/**
	 * Takes the permission from all roles and users of this site, and removes the plugin's own role.
	 */
	public static function uninstall(): void {
		/** @var list<WP_User> $users */
		$users = get_users( [ 'role__in' => [ self::ROLE, self::PERMISSION ] ] );
		foreach ( $users as $user ) {
			$user->remove_role( self::ROLE );
			$user->remove_cap( self::PERMISSION );
		}
		remove_role( self::ROLE );
		foreach ( wp_roles()->role_objects as $role ) {
			$role->remove_cap( self::PERMISSION );
		}
	}

	/**
	 * Whether anyone was staff at the last sync or change to a tool.
	 */
	public static function existed(): bool {
		return false !== ( Options::get( Options::SITE )['has_staff'] ?? true );
	}

	/**
	 * Stores the answer that existed() gives, so that listing tools needs no query for users.
	 */
	public static function recount(): void {
		$has_staff = [] !== self::users();
		Options::change( Options::SITE, static fn ( array $site ): array => array_replace( $site, [ 'has_staff' => $has_staff ] ) );
	}

	/**
	 * @return list<string>
	 */
	public static function emails(): array {
		return array_values( array_unique( array_map( static fn ( WP_User $user ): string => $user->user_email, self::users() ) ) );
	}

	/**
	 * @return array<array-key, WP_User>
	 */
	public static function users(): array {
		/** @var list<WP_User> $candidates */
		$candidates = get_users( [ 'capability__in' => [ self::PERMISSION, 'manage_options' ], 'number' => 100 ] );
		foreach ( is_multisite() ? get_super_admins() : [] as $login ) {
			$user         = get_user_by( 'login', $login );
			$candidates[] = false === $user ? new WP_User() : $user;
		}
		return array_filter( $candidates, self::includes( ... ) );
	}

	/**
	 * A user that exists only for an agent has no person behind it.
	 */
	public static function includes( WP_User $user ): bool {
		return $user->has_cap( self::PERMISSION ) && ! AgentAccounts::is_agent_only( $user->ID );
	}
}
