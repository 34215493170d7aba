<?php

declare( strict_types=1 );

namespace SeluBridge\Admin;

use SeluBridge\Accounts\AddressChange;
use SeluBridge\Accounts\MailCode;
use SeluBridge\Assistant\OwnChats;
use SeluBridge\Auth\AgentConnections;
use SeluBridge\Auth\SignIn;
use SeluBridge\Calls\PersonalData;
use SeluBridge\Calls\Revocations;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Credentials\Credentials;
use SeluBridge\Json;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Table;

/**
 * Adds the ledger, and a user's sign-ins, chats, credentials and files, to WordPress's export and erasure of personal data.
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
		$entries = self::has_ledger( $user ) ? Ledger::each( 'user_id = %d OR decided_by = %d ORDER BY id LIMIT %d, %d', $user, $user, ( $page - 1 ) * self::PAGE, self::PAGE ) : [];
		$calls   = [];
		foreach ( $entries as $entry ) {
			$all = $entry->describe();
			// For another user's call that they approved or declined, export only the decision.
			$own     = $entry->user_id === $user ? $all : array_intersect_key( $all, array_flip( [ 'id', 'time', 'ability', 'decided_by' ] ) );
			$calls[] = self::item( 'selu-bridge', __( 'Tool calls', 'selu-bridge' ), $entry->call_id, $own );
		}
		return [ 'data' => 1 === $page ? [ ...$calls, ...self::sign_ins( $user, $email ), ...self::chats( $user ) ] : $calls, 'done' => count( $calls ) < self::PAGE ];
	}

	/**
	 * @return list<array<string, mixed>>
	 */
	private static function sign_ins( int $user, string $email ): array {
		$items = [];
		foreach ( SignIn::has_tables() ? AgentConnections::where( 'user_id = %d ORDER BY created_at', $user ) : [] as $one ) {
			$times   = array_map( static fn ( int $time ): string => gmdate( DATE_ATOM, $time ), [ 'connected' => $one->created_at, 'last_used' => $one->used_at, 'ends' => $one->ends_at ] );
			$items[] = self::item( 'selu-bridge-agents', __( 'Connected agents', 'selu-bridge' ), $one->id, [ 'agent' => $one->label(), 'client_id' => $one->client_id ] + $times );
		}
		foreach ( MailCode::export( $email ) as $index => $values ) {
			$items[] = self::item( 'selu-bridge-codes', __( 'Requests for a sign-in code', 'selu-bridge' ), "code-{$index}", $values );
		}
		return $items;
	}

	/**
	 * @return list<array<string, mixed>>
	 */
	private static function chats( int $user ): array {
		$lines = OwnChats::export( $user );
		return array_map( static fn ( int $index, array $line ): array => self::item( 'selu-bridge-chats', __( 'Chats with the assistant', 'selu-bridge' ), "chat-{$index}", $line ), array_keys( $lines ), $lines );
	}

	/**
	 * @param array<array-key, mixed> $values
	 * @return array<string, mixed>
	 */
	public static function item( string $group, string $label, string $id, array $values ): array {
		$fields = [];
		foreach ( array_filter( $values, static fn ( mixed $value ): bool => null !== $value && '' !== $value ) as $name => $value ) {
			// Escaped here, because WordPress's export page allows some HTML.
			$fields[] = [ 'name' => (string) $name, 'value' => esc_textarea( is_string( $value ) ? $value : Json::encode( $value ) ) ];
		}
		return [ 'group_id' => $group, 'group_label' => $label, 'item_id' => $id, 'data' => $fields ];
	}

	/**
	 * @return array{items_removed: bool, items_retained: bool, messages: list<string>, done: bool}
	 */
	private static function erase( string $email ): array {
		$user    = self::user( $email );
		$removed = MailCode::erase( $email ) + OwnChats::erase( $user ) + ( 0 === $user ? 0 : AgentConnections::erase( $user ) );
		AddressChange::erase( $user );
		if ( self::has_ledger( $user ) ) {
			$removed += Table::change( 'DELETE FROM {calls} WHERE user_id = %d', $user )
				+ Table::change( 'UPDATE {calls} SET decided_by = 0 WHERE decided_by = %d', $user )
				+ Credentials::erase( $user );
			Revocations::after_user_removal( $user );
			PersonalData::list_for_missing( $user );
		}
		return [ 'items_removed' => $removed > 0, 'items_retained' => false, 'messages' => $removed > 0 ? self::beyond_reach() : [], 'done' => true ];
	}

	/**
	 * @return list<string> A message, as HTML, for each capability that keeps data and has no hook to erase it.
	 */
	private static function beyond_reach(): array {
		$messages = [];
		foreach ( Catalog::current()->capabilities as $capability ) {
			$definition = $capability->definition;
			if ( $definition->requests['storage'] && ! in_array( PersonalData::ERASE, $definition->hooks, true ) ) {
				/* translators: %s: A capability's label. */
				$messages[] = esc_textarea( sprintf( __( 'Selu Bridge cannot erase what “%s” has stored itself.', 'selu-bridge' ), $definition->label ) );
			}
		}
		return $messages;
	}

	/**
	 * The user's id, or 0 if there is no such user.
	 */
	public static function user( string $email ): int {
		$user = get_user_by( 'email', $email );
		return false === $user ? 0 : $user->ID;
	}

	private static function has_ledger( int $user ): bool {
		return 0 !== $user && [] !== Catalog::current()->stored;
	}
}
