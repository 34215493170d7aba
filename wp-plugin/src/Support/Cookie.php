<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

use SensitiveParameter;

/**
 * Cookies that hold a secret until the browser is closed. Each is sent to one address only, so it keeps no page out of a cache.
 */
final class Cookie {
	public static function set( string $name, #[SensitiveParameter] string $secret, string $url ): void {
		setcookie( $name, $secret, [ 'path' => (string) wp_parse_url( $url, PHP_URL_PATH ), 'secure' => str_starts_with( $url, 'https:' ), 'httponly' => true, 'samesite' => 'Lax' ] );
	}

	public static function get( string $name ): ?string {
		return is_string( $_COOKIE[ $name ] ?? null ) ? sanitize_text_field( wp_unslash( $_COOKIE[ $name ] ) ) : null;
	}
}
