<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

use SensitiveParameter;

/**
 * Cleans up text that was copied from a web page, an email or a file.
 */
final class PastedText {
	private const BLANK = '[\s\x00\p{Z}\x{200B}\x{200E}\x{200F}\x{2060}\x{FEFF}]';

	/**
	 * Like trim(), but also removes no-break spaces and zero-width characters.
	 */
	public static function trim( #[SensitiveParameter] string $text ): string {
		return preg_replace( '/^' . self::BLANK . '++|(?<!' . self::BLANK . ')' . self::BLANK . '++$/uD', '', $text ) ?? trim( $text );
	}
}
