<?php

declare( strict_types=1 );

namespace SeluBridge\Credentials;

use SensitiveParameter;

/**
 * Text that was copied from a web page, a mail or a file.
 */
final class Pasted {
	private const BLANK = '[\s\x00\p{Z}\x{200B}\x{200E}\x{200F}\x{2060}\x{FEFF}]';

	/**
	 * Also removes no-break spaces and the characters that nobody can see.
	 */
	public static function trim( #[SensitiveParameter] string $text ): string {
		return preg_replace( '/^' . self::BLANK . '++|(?<!' . self::BLANK . ')' . self::BLANK . '++$/uD', '', $text ) ?? trim( $text );
	}
}
