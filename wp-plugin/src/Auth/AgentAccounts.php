<?php

declare( strict_types=1 );

namespace SeluBridge\Auth;

use SeluBridge\Support\Failure;
use SeluBridge\Support\UserMeta;
use SeluBridge\Support\Validate;
use WP_Error;
use WP_User;

/**
 * Issues an agent password, for an existing user or for a new user that exists only for the agent.
 */
final class AgentAccounts {
	private const AGENT_ONLY = 'selu_bridge_agent_only';

	/**
	 * @param array<array-key, mixed> $request Any of login, role and name. With a role, the user is new.
	 * @return array{login: string, password: string}
	 * @throws Failure If the current user may not, or the request is invalid.
	 */
	public static function issue( array $request ): array {
		$text  = static fn ( string $key ): ?string => is_string( $request[ $key ] ?? null ) ? trim( $request[ $key ] ) : null;
		$login = $text( 'login' ) ?? wp_get_current_user()->user_login;
		$role  = $text( 'role' ) ?? '';
		if ( '' !== $role && ! ( current_user_can( 'create_users' ) && current_user_can( 'promote_users' ) ) ) {
			throw new Failure( 'forbidden', __( 'You may not create users.', 'selu-bridge' ), 403 );
		}
		if ( '' === $role && ! current_user_can( 'create_app_password', self::existing_user( $login )->ID ) ) {
			throw self::no_such_user( $login );
		}
		return self::issue_to( $login, $role, $text( 'name' ) );
	}

	/**
	 * The same without asking who the current user is, for whoever controls the server.
	 *
	 * @return array{login: string, password: string}
	 */
	public static function issue_to( string $login, string $role, ?string $name ): array {
		$user = '' === $role ? self::existing_user( $login ) : self::create_user( $login, $role );
		return [
			'login'    => $user->user_login,
			'password' => AgentPassword::issue( $user, $name ?? 'Selu Bridge agent' ),
		];
	}

	public static function is_agent_only( int $user ): bool {
		return '' !== ( UserMeta::of( $user )[ self::AGENT_ONLY ] ?? '' );
	}

	/**
	 * An agent's own user cannot log in with a browser, where it could approve its calls.
	 */
	public static function refuse_browser_login( mixed $user ): mixed {
		return $user instanceof WP_User && self::is_agent_only( $user->ID )
			? new WP_Error( 'selu_bridge_agent_only', __( 'This user exists only for an agent, and cannot log in here.', 'selu-bridge' ) )
			: $user;
	}

	private static function existing_user( string $login ): WP_User {
		$user = get_user_by( 'login', $login );
		return false === $user ? throw self::no_such_user( $login ) : $user;
	}

	private static function no_such_user( string $login ): Failure {
		/* translators: %s: A user's login. */
		return new Failure( 'forbidden', sprintf( __( 'There is no user “%s” for whom you may make a password.', 'selu-bridge' ), $login ), 403 );
	}

	private static function create_user( string $login, string $role ): WP_User {
		require_once ABSPATH . 'wp-admin/includes/user.php';
		$roles = array_keys( get_editable_roles() );
		if ( ! in_array( $role, $roles, true ) ) {
			throw Validate::not_one_of( 'role', $role, $roles );
		}
		// Checked first, so that a failure leaves no user behind that has the name but no password.
		if ( ! wp_is_application_passwords_available() ) {
			throw AgentPassword::switched_off();
		}
		$id = wp_insert_user( [ 'user_login' => wp_slash( $login ), 'user_pass' => wp_generate_password( 48 ), 'role' => $role, 'meta_input' => [ self::AGENT_ONLY => '1' ] ] );
		return is_wp_error( $id ) ? throw Failure::invalid( $id->get_error_message() ) : new WP_User( $id );
	}
}
