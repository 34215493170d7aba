<?php

declare( strict_types=1 );

namespace SeluBridge\Credentials;

use SensitiveParameter;

/**
 * Cleans up a secret that was pasted or piped in. Spaces stay, because they may belong to it.
 */
final class EnteredSecret {

	public static function cleaned( #[SensitiveParameter] string $entered ): string {
		$text = str_replace( "\r\n", "\n", $entered );
		// A single line often brings its line break along.
		return str_contains( trim( $text, "\n" ), "\n" ) ? $text : trim( $text, "\n" );
	}
}
