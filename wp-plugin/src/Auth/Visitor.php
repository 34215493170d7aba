<?php

declare( strict_types=1 );

namespace SeluBridge\Auth;

use Override;
use WP_User;

/**
 * Someone who chats with the assistant and is not logged in. They have no user, so no request logs in this way.
 */
final class Visitor implements CredentialKind {
	public const KIND = 'visitor';

	/**
	 * @param string $conversation Identifies their conversation, which is their session.
	 */
	public static function caller( string $conversation ): Caller {
		return new Caller( new WP_User(), self::KIND, substr( $conversation, 0, 32 ), Channel::Assistant, is_external: true );
	}

	#[Override]
	public function current_login( int $user ): ?array {
		return null;
	}

	#[Override]
	public function is_revoked( int $user, string $id ): bool {
		return false;
	}

	#[Override]
	public function label( int $user, string $id ): string {
		return __( 'A visitor', 'selu-bridge' );
	}
}
