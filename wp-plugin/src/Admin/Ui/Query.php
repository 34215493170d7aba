<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Ui;

/**
 * Reads the current screen's query string. It only selects what is shown, so it needs no nonce.
 */
final class Query {

	public static function text( string $name ): string {
		return self::all()[ $name ] ?? '';
	}

	/**
	 * @return array<string, string>
	 */
	public static function all(): array {
		$texts = [];
		foreach ( wp_unslash( $_GET ) as $name => $value ) {
			if ( is_string( $value ) && 'page' !== $name ) {
				$texts[ (string) $name ] = trim( wp_check_invalid_utf8( $value, true ) );
			}
		}
		return $texts;
	}
}
