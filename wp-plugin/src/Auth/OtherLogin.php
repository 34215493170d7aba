<?php

declare( strict_types=1 );

namespace SeluBridge\Auth;

use Override;

/**
 * A login that another plugin has accepted, such as a JWT or an API key.
 *
 * WordPress does not say which part of the request that plugin used. So the session is derived from
 * the headers whose names suggest a credential, or else from such query parameters, or else cookies.
 */
final class OtherLogin implements CredentialKind {
	private const CREDENTIAL_NAME = '/auth(?!ors?(_|$))|jwt|key(?!word)|login|pass|secret|session|token|user/i';
	/** These match too, but change between the requests of one login. */
	private const CHANGING_NAME   = '/idempotency|mcp.session|sec.fetch|user.agent/i';

	#[Override]
	public function current_login( int $user ): ?array {
		if ( 0 === $user || 'cli' === PHP_SAPI || wp_doing_cron() ) {
			return null;
		}
		$headers = array_filter( $_SERVER, static fn ( int|string $name ): bool => 1 === preg_match( '/^(REDIRECT_)*(HTTP|PHP_AUTH|REMOTE)_/', (string) $name ), ARRAY_FILTER_USE_KEY );
		$values  = current( array_filter( array_map( self::credentials_in( ... ), [ $headers, $_GET, $_COOKIE ] ) ) );
		// Keyed with the site's salt, because the values can include a person's password.
		return [ 'id' => '', 'session_key' => false === $values ? '' : wp_hash( serialize( $values ), 'auth', 'sha256' ) ];
	}

	/**
	 * Only the other plugin knows.
	 */
	#[Override]
	public function is_revoked( int $user, string $id ): bool {
		return false;
	}

	#[Override]
	public function label( int $user, string $id ): string {
		return '';
	}

	/**
	 * @param array<array-key, mixed> $values
	 * @return array<array-key, mixed>
	 */
	private static function credentials_in( array $values ): array {
		ksort( $values );
		$is_credential = static fn ( int|string $name ): bool => 1 === preg_match( self::CREDENTIAL_NAME, (string) $name ) && 0 === preg_match( self::CHANGING_NAME, (string) $name );
		return array_filter( $values, $is_credential, ARRAY_FILTER_USE_KEY );
	}
}
