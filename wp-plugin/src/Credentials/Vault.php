<?php

declare( strict_types=1 );

namespace SeluBridge\Credentials;

use SensitiveParameter;
use SodiumException;

/**
 * Encrypts with a key from wp-config.php, so that a copy of the database alone reveals nothing.
 */
final class Vault {
	private const KEY_CONSTANT = 'SELU_BRIDGE_ENCRYPTION_KEY';
	private const PREFIX       = 'v1:';
	private const NONCE_BYTES  = 24;

	/**
	 * @param string $purpose Says whose value it is. Opening needs the same purpose, so a copied ciphertext is useless.
	 */
	public static function seal( #[SensitiveParameter] string $value, string $purpose ): string {
		$nonce = random_bytes( self::NONCE_BYTES );
		return self::PREFIX . base64_encode( $nonce . sodium_crypto_aead_xchacha20poly1305_ietf_encrypt( $value, $purpose, $nonce, self::keys()[0] ) );
	}

	/**
	 * Whether a later release has sealed it, in a format that this one cannot open.
	 */
	public static function is_newer( string $sealed ): bool {
		return ! str_starts_with( $sealed, self::PREFIX ) && 1 === preg_match( '/^v\d+:/', $sealed );
	}

	/**
	 * @return string|null Null if the key has changed since, or the text was altered.
	 */
	public static function open( string $sealed, string $purpose ): ?string {
		if ( self::is_newer( $sealed ) ) {
			return null;
		}
		$bytes = (string) base64_decode( substr( $sealed, strlen( self::PREFIX ) ), true );
		foreach ( self::keys() as $key ) {
			try {
				$value = sodium_crypto_aead_xchacha20poly1305_ietf_decrypt( substr( $bytes, self::NONCE_BYTES ), $purpose, substr( $bytes, 0, self::NONCE_BYTES ), $key );
			} catch ( SodiumException ) {
				continue;
			}
			if ( is_string( $value ) ) {
				return $value;
			}
		}
		return null;
	}

	/**
	 * The first key encrypts. The salts remain a second key, so that defining the constant later loses nothing.
	 *
	 * @return non-empty-list<string>
	 */
	private static function keys(): array {
		$own     = defined( self::KEY_CONSTANT ) ? (string) constant( self::KEY_CONSTANT ) : '';
		$secrets = '' === $own ? [ wp_salt() ] : [ $own, wp_salt() ];
		return array_map( static fn ( string $secret ): string => hash_hmac( 'sha256', 'selu-bridge credentials', $secret, true ), $secrets );
	}
}
