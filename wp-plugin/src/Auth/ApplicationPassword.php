<?php

declare( strict_types=1 );

namespace SeluBridge\Auth;

use Override;
use WP_Application_Passwords;

/**
 * One of WordPress's application passwords. Each is a session of its own.
 */
class ApplicationPassword implements CredentialKind {
	#[Override]
	public function current_login( int $user ): ?array {
		$uuid = rest_get_authenticated_app_password();
		return null === $uuid ? null : [ 'id' => $uuid, 'session_key' => $uuid ];
	}

	#[Override]
	public function is_revoked( int $user, string $id ): bool {
		return ! array_key_exists( $id, PasswordList::fresh( $user ) );
	}

	#[Override]
	public function label( int $user, string $id ): string {
		$password = WP_Application_Passwords::get_user_application_password( $user, $id );
		/* translators: %s: The name of an application password. */
		return null === $password ? __( 'A password that has been revoked', 'selu-bridge' ) : sprintf( __( 'The password “%s”', 'selu-bridge' ), html_entity_decode( (string) $password['name'] ) );
	}
}
