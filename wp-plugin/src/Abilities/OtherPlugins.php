<?php

declare( strict_types=1 );

namespace SeluBridge\Abilities;

use WP_Hook;

/**
 * Tells whether another plugin or the theme works with abilities. Work that only they could need is skipped otherwise.
 */
final class OtherPlugins {
	private const HOOKS        = '/(^|_)abilit|^mcp_adapter_|^selu_bridge_/';
	private const KNOWN_OWNERS = '/^(SeluBridge|WP\\\\MCP)\\\\/';

	/**
	 * Whether they listen to a hook of the Abilities API, the MCP Adapter or this plugin. Registering abilities of their
	 * own does not count, if they do it before we do.
	 */
	public static function use_abilities(): bool {
		/** @var array<string, WP_Hook> $hooks */
		$hooks = $GLOBALS['wp_filter'];
		foreach ( (array) preg_grep( self::HOOKS, array_keys( $hooks ) ) as $name ) {
			$first = str_starts_with( (string) $name, 'wp_abilities_api_' ) ? Registrar::PRIORITY : PHP_INT_MIN;
			/** @var array<int, array<array{function: mixed}>> $callbacks */
			$callbacks = $hooks[ (string) $name ]->callbacks;
			foreach ( $callbacks as $priority => $listeners ) {
				if ( $priority >= $first && [] !== array_filter( array_column( $listeners, 'function' ), self::is_foreign( ... ) ) ) {
					return true;
				}
			}
		}
		return false;
	}

	private static function is_foreign( mixed $callback ): bool {
		return ! is_array( $callback ) || 1 !== preg_match( self::KNOWN_OWNERS, is_object( $callback[0] ) ? $callback[0]::class : (string) $callback[0] );
	}
}
