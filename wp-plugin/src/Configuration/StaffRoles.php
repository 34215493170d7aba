<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Accounts\Customers;
use SeluBridge\Auth\Staff;
use SeluBridge\Support\Failure;
use WP_Role;

/**
 * Reads and changes which roles are staff.
 */
final class StaffRoles {
	/**
	 * @return list<string> The roles of administrators, who are staff without being chosen.
	 */
	public static function managing(): array {
		return self::with( 'manage_options' );
	}

	/**
	 * @return list<string>
	 */
	public static function chosen(): array {
		return array_values( array_diff( self::with( Staff::PERMISSION ), self::managing() ) );
	}

	/**
	 * @param string|null $sign_up_role The role of new customers, if that is about to change.
	 * @return list<string> The roles that signing up gives: here, in WordPress, on a network or in WooCommerce.
	 */
	public static function open_to_strangers( ?string $sign_up_role = null ): array {
		return [ $sign_up_role ?? Customers::chosen_role(), (string) get_option( 'default_role' ), 'subscriber', 'customer' ];
	}

	/**
	 * @param list<string> $roles
	 * @throws Failure If one of them cannot be staff.
	 */
	public static function check( array $roles, ?string $sign_up_role = null ): void {
		$known   = array_diff( [ Staff::ROLE, ...array_map( strval( ... ), array_keys( wp_roles()->role_objects ) ) ], self::managing() );
		$refused = array_diff( $roles, array_diff( $known, self::open_to_strangers( $sign_up_role ) ) );
		if ( [] !== $refused ) {
			/* translators: %s: A list of roles. */
			throw Failure::invalid( sprintf( __( 'A role that is unknown, or that people get by signing up, cannot be staff: %s.', 'selu-bridge' ), implode( ', ', $refused ) ) );
		}
	}

	/**
	 * @param list<string> $roles
	 * @throws Failure If one of them cannot be staff. Nothing has changed then.
	 */
	public static function choose( array $roles ): void {
		self::check( $roles );
		if ( in_array( Staff::ROLE, $roles, true ) ) {
			add_role( Staff::ROLE, __( 'Staff', 'selu-bridge' ), [ 'read' => true ] );
		}
		foreach ( array_diff( self::chosen(), $roles ) as $role ) {
			get_role( $role )?->remove_cap( Staff::PERMISSION );
		}
		foreach ( $roles as $role ) {
			get_role( $role )?->add_cap( Staff::PERMISSION );
		}
		Staff::recount();
	}

	/**
	 * Runs work that may choose roles, and puts them back if it fails afterwards.
	 *
	 * @param callable(): void $work
	 */
	public static function undone_on_failure( callable $work ): void {
		$roles = wp_roles();
		// WordPress writes all roles at once, and a command may have read them long ago.
		wp_cache_delete( 'alloptions', 'options' );
		$roles->for_site();
		$before = $roles->roles;
		try {
			$work();
		} catch ( Failure $failure ) {
			if ( $roles->roles !== $before ) {
				update_option( $roles->role_key, $before );
				$roles->for_site();
			}
			throw $failure;
		}
	}

	/**
	 * @return list<string>
	 */
	private static function with( string $permission ): array {
		return array_map( strval( ... ), array_keys( array_filter( wp_roles()->role_objects, static fn ( WP_Role $role ): bool => $role->has_cap( $permission ) ) ) );
	}
}
