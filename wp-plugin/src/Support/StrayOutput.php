<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

/**
 * Deals with what another plugin or a theme has printed ahead of our response, such as a byte order mark.
 */
final class StrayOutput {
	/**
	 * Where output began, if it has left PHP. The response can then get no status and no header.
	 */
	public static function origin(): ?string {
		$file = '';
		$line = 0;
		return headers_sent( $file, $line ) ? str_replace( ABSPATH, '', $file ) . ":{$line}" : null;
	}

	/**
	 * Drops what is still in PHP's output buffer. It is a filter, and returns its value unchanged.
	 */
	public static function discard( mixed $value ): mixed {
		if ( (int) ob_get_length() > 0 && 0 !== ( ob_get_status()['flags'] & PHP_OUTPUT_HANDLER_CLEANABLE ) ) {
			ob_clean();
		}
		return $value;
	}
}
