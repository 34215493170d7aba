<?php
/**
 * Loads each class of the plugin from src/ when it is first used.
 */

declare( strict_types=1 );

defined( 'ABSPATH' ) || exit;

spl_autoload_register(
	static function ( string $name ): void {
		$parts = explode( '\\', $name );
		if ( 'SeluBridge' === array_shift( $parts ) ) {
			$file = __DIR__ . '/src/' . implode( '/', $parts ) . '.php';
			if ( is_file( $file ) ) {
				require $file;
			}
		}
	}
);
