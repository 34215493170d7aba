<?php

declare( strict_types=1 );

namespace SeluBridge\Auth;

use SeluBridge\Support\Options;
use WP_User;

/**
 * The users who may approve other people's calls and are told of them by email.
 */
final class Staff {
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
	private static function users(): array {
		/** @var list<WP_User> $candidates */
		$candidates = get_users( [ 'capability__in' => [ 'selu_bridge_staff', 'manage_options' ], 'number' => 100 ] );
		foreach ( is_multisite() ? get_super_admins() : [] as $login ) {
			$user         = get_user_by( 'login', $login );
			$candidates[] = false === $user ? new WP_User() : $user;
		}
		return array_filter( $candidates, static fn ( WP_User $user ): bool => $user->has_cap( 'selu_bridge_staff' ) && ! AgentAccounts::is_agent_only( $user->ID ) );
	}
}
