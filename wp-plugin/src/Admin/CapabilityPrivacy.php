<?php

declare( strict_types=1 );

namespace SeluBridge\Admin;

use SeluBridge\Calls\PersonalData;
use SeluBridge\Catalog\Capability;
use SeluBridge\Support\Failure;
use WP_Error;

/**
 * Adds each capability that has the hook for it to WordPress's export and erasure of personal data.
 */
final class CapabilityPrivacy {
	/**
	 * @param array<string, mixed> $exporters
	 * @return array<string, mixed>
	 */
	public static function add_exporters( array $exporters ): array {
		return $exporters + self::entries( PersonalData::EXPORT, 'exporter_friendly_name', self::export( ... ) );
	}

	/**
	 * @param array<string, mixed> $erasers
	 * @return array<string, mixed>
	 */
	public static function add_erasers( array $erasers ): array {
		return $erasers + self::entries( PersonalData::ERASE, 'eraser_friendly_name', self::erase( ... ) );
	}

	/**
	 * @param callable(Capability, int): mixed $work
	 * @return array<string, mixed>
	 */
	private static function entries( string $hook, string $name_key, callable $work ): array {
		$capabilities = Failure::caught( static fn (): array => PersonalData::capabilities( $hook ) );
		$entries      = [];
		foreach ( is_array( $capabilities ) ? $capabilities : [] as $capability ) {
			$entries[ "selu-bridge-of-{$capability->definition->category}" ] = [
				$name_key  => esc_textarea( $capability->definition->label ),
				'callback' => static fn ( string $email ): mixed => $work( $capability, Privacy::user( $email ) ),
			];
		}
		return $entries;
	}

	/**
	 * @return array<string, mixed>|WP_Error An error stops the export, which would otherwise look complete.
	 */
	private static function export( Capability $capability, int $user ): array|WP_Error {
		try {
			$records = 0 === $user ? [] : PersonalData::export( $capability, $user );
		} catch ( Failure $failure ) {
			$message = self::message( $capability, $failure->getMessage() );
			if ( wp_doing_ajax() ) {
				// WordPress's screen would show a WP_Error as "[object Object]".
				wp_send_json_error( $message );
			}
			return new WP_Error( "selu_bridge_{$failure->reason}", $message );
		}
		$group = "selu-bridge-of-{$capability->definition->category}";
		$items = [];
		foreach ( $records as $index => $record ) {
			$items[] = Privacy::item( $group, $capability->definition->label, "{$group}-{$index}", $record );
		}
		return [ 'data' => $items, 'done' => true ];
	}

	/**
	 * @return array{items_removed: bool, items_retained: bool, messages: list<string>, done: bool}
	 */
	private static function erase( Capability $capability, int $user ): array {
		try {
			[ 'removed' => $removed, 'retained' => $retained ] = 0 === $user ? [ 'removed' => 0, 'retained' => null ] : PersonalData::erase( $capability, $user );
		} catch ( Failure $failure ) {
			PersonalData::list_for_erasure( $user );
			[ $removed, $retained ] = [ 0, $failure->getMessage() . ' ' . __( 'Its data is erased as soon as that is possible.', 'selu-bridge' ) ];
		}
		return [ 'items_removed' => $removed > 0, 'items_retained' => null !== $retained, 'messages' => null === $retained ? [] : [ self::message( $capability, $retained ) ], 'done' => true ];
	}

	/**
	 * WordPress shows these messages as HTML.
	 */
	private static function message( Capability $capability, string $text ): string {
		return esc_textarea( "{$capability->definition->label}: {$text}" );
	}
}
