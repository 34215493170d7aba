<?php
/**
 * For the analyzer only: the names of WP-CLI that the plugin refers to.
 */

namespace {
	final class WP_CLI {
		/** @param array<string, string> $args */
		public static function add_command( string $name, callable|string $callable, array $args = [] ): bool {}
		public static function line( string $message = '' ): void {}
		public static function success( string $message ): void {}
		public static function warning( string $message ): void {}
		public static function error( string $message ): never {}
		public static function halt( int $return_code ): never {}
	}
}

namespace WP_CLI\Utils {
	/**
	 * @param list<array<array-key, string>> $items
	 * @param list<string>                   $fields
	 */
	function format_items( string $format, array $items, array $fields ): void {}

	/** @param array<string, string> $assoc_args */
	function assoc_args_to_str( array $assoc_args ): string {}
}
