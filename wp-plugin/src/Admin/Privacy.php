<?php

declare( strict_types=1 );

namespace SeluBridge\Admin;

use SeluBridge\Calls\Revocations;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Credentials\Credentials;
use SeluBridge\Json;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Table;

/**
 * Adds the ledger, and a user's credentials and files, to WordPress's export and erasure of personal data.
 */
final class Privacy {
	private const PAGE = 10;

	/**
	 * @param array<string, mixed> $exporters
	 * @return array<string, mixed>
	 */
	public static function add_exporter( array $exporters ): array {
		return $exporters + [ 'selu-bridge' => [ 'exporter_friendly_name' => 'Selu Bridge', 'callback' => self::export( ... ) ] ];
	}

	/**
	 * @param array<string, mixed> $erasers
	 * @return array<string, mixed>
	 */
	public static function add_eraser( array $erasers ): array {
		return $erasers + [ 'selu-bridge' => [ 'eraser_friendly_name' => 'Selu Bridge', 'callback' => self::erase( ... ) ] ];
	}

	/**
	 * @return array{data: list<array<string, mixed>>, done: bool}
	 */
	private static function export( string $email, int $page = 1 ): array {
		$user    = self::user( $email );
		$entries = 0 === $user ? [] : Ledger::each( 'user_id = %d OR decided_by = %d ORDER BY id LIMIT %d, %d', $user, $user, ( $page - 1 ) * self::PAGE, self::PAGE );
		$items   = [];
		foreach ( $entries as $entry ) {
			$all = $entry->describe();
			// For another user's call that they approved or declined, export only the decision.
			$own    = $entry->user_id === $user ? $all : array_intersect_key( $all, array_flip( [ 'id', 'time', 'ability', 'decided_by' ] ) );
			$fields = [];
			foreach ( array_filter( $own, static fn ( mixed $value ): bool => null !== $value && '' !== $value ) as $name => $value ) {
				// Escaped here, because WordPress's export page allows some HTML.
				$fields[] = [ 'name' => $name, 'value' => esc_textarea( is_string( $value ) ? $value : Json::encode( $value ) ) ];
			}
			$items[] = [ 'group_id' => 'selu-bridge', 'group_label' => __( 'Tool calls', 'selu-bridge' ), 'item_id' => $entry->call_id, 'data' => $fields ];
		}
		return [ 'data' => $items, 'done' => count( $items ) < self::PAGE ];
	}

	/**
	 * @return array{items_removed: bool, items_retained: bool, messages: list<string>, done: bool}
	 */
	private static function erase( string $email ): array {
		$user    = self::user( $email );
		$removed = 0;
		if ( 0 !== $user ) {
			$removed = Table::change( 'DELETE FROM {calls} WHERE user_id = %d', $user )
				+ Table::change( 'UPDATE {calls} SET decided_by = 0 WHERE decided_by = %d', $user )
				+ Credentials::erase( $user );
			Revocations::after_user_removal( $user );
		}
		$beyond = __( 'Selu Bridge cannot erase what a capability has stored itself, such as a booking.', 'selu-bridge' );
		return [ 'items_removed' => $removed > 0, 'items_retained' => false, 'messages' => $removed > 0 ? [ $beyond ] : [], 'done' => true ];
	}

	/**
	 * The user's id, or 0 if there is no such user or no ledger yet.
	 */
	private static function user( string $email ): int {
		$user = get_user_by( 'email', $email );
		return false === $user || [] === Catalog::current()->stored ? 0 : $user->ID;
	}
}
