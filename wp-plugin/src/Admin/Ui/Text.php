<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Ui;

/**
 * Prints untrusted text as escaped HTML.
 */
final class Text {
	public static function heading( string $text ): void {
		printf( '<h2>%s</h2>', esc_textarea( $text ) );
	}

	public static function paragraph( string $text ): void {
		printf( '<p class="selu-bridge-prose selu-bridge-value">%s</p>', esc_textarea( $text ) );
	}

	/**
	 * @param array<array-key, string> $items
	 */
	public static function bullets( array $items ): void {
		printf( '<ul class="ul-disc selu-bridge-prose selu-bridge-value"><li>%s</li></ul>', implode( '</li><li>', array_map( esc_textarea( ... ), $items ) ) );
	}

	public static function block( string $text ): void {
		// Focusable, so that a keyboard can scroll it.
		printf( '<pre class="selu-bridge-block" tabindex="0">%s</pre>', esc_textarea( $text ) );
	}
}
