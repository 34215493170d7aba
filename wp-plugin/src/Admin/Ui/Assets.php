<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Ui;

use const SeluBridge\PLUGIN_FILE;
use const SeluBridge\VERSION;

/**
 * Enqueues the plugin's scripts and styles.
 */
final class Assets {
	/**
	 * @param list<non-empty-string> $needs
	 */
	public static function enqueue_script( string $name, array $needs = [] ): void {
		wp_enqueue_script( "selu-bridge-{$name}", plugins_url( "assets/{$name}.js", PLUGIN_FILE ), $needs, VERSION, true );
	}

	/**
	 * @param list<non-empty-string> $needs
	 */
	public static function enqueue_style( string $name, array $needs = [] ): void {
		wp_enqueue_style( "selu-bridge-{$name}", plugins_url( "assets/{$name}.css", PLUGIN_FILE ), $needs, VERSION );
	}
}
