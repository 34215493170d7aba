<?php

declare( strict_types=1 );

namespace SeluBridge\Auth;

use Override;

/**
 * A login in a browser. Each of WordPress's login sessions is a session of its own.
 */
final class LoginCookie implements CredentialKind {
	public static function is_valid_for( int $user ): bool {
		return wp_validate_auth_cookie( '', 'logged_in' ) === $user || wp_validate_auth_cookie() === $user;
	}

	#[Override]
	public function current_login( int $user ): ?array {
		return self::is_valid_for( $user ) ? [ 'id' => '', 'session_key' => wp_get_session_token() ] : null;
	}

	/**
	 * Logging out does not withdraw a call that waits for approval.
	 */
	#[Override]
	public function is_revoked( int $user, string $id ): bool {
		return false;
	}

	#[Override]
	public function label( int $user, string $id ): string {
		return __( 'A browser', 'selu-bridge' );
	}
}
