<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

use SensitiveParameter;

/**
 * Base64 for use in addresses, as OAuth defines it.
 */
final class Base64Url {
	public static function encode( #[SensitiveParameter] string $bytes ): string {
		return rtrim( strtr( base64_encode( $bytes ), '+/', '-_' ), '=' );
	}

	/**
	 * @return string Empty if the text is not Base64.
	 */
	public static function decode( string $text ): string {
		return (string) base64_decode( strtr( $text, '-_', '+/' ), true );
	}

	/**
	 * A secret of 256 bits, in 43 characters.
	 */
	public static function random(): string {
		return self::encode( random_bytes( 32 ) );
	}
}
