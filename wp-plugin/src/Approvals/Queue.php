<?php

declare( strict_types=1 );

namespace SeluBridge\Approvals;

use SeluBridge\Auth\Channel;
use SeluBridge\Calls\ApprovalRequest;
use SeluBridge\Calls\Pending;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Confirm;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Support\Failure;

/**
 * The calls that wait for approval, and which of them the current user may see and approve.
 */
final class Queue {
	/**
	 * @return list<Entry> The calls that the current user can act on.
	 */
	public static function waiting(): array {
		$entries = self::open( '( user_id = %d OR %d )', get_current_user_id(), (int) current_user_can( 'selu_bridge_staff' ) );
		return array_values( array_filter( $entries, self::may_see( ... ) ) );
	}

	/**
	 * @return list<Entry> The calls that wait for staff, whoever the current user is.
	 */
	public static function for_staff(): array {
		return array_values( array_filter( self::open( "arguments <> ''" ), self::is_for_staff( ... ) ) );
	}

	public static function find( string $call_id ): Entry {
		$entry = Ledger::find( $call_id );
		return null !== $entry && self::may_see( $entry )
			? Pending::refresh( $entry )
			: throw new Failure( 'unknown_call', __( 'There is no such call for you to approve. Are you logged in as the right user?', 'selu-bridge' ), 404 );
	}

	public static function may_approve( Entry $entry ): bool {
		return self::is_for_staff( $entry ) ? current_user_can( 'selu_bridge_staff' ) : get_current_user_id() === $entry->user_id;
	}

	/**
	 * Whether staff decide on it now. A call of the assistant reaches them only once its caller has confirmed it.
	 */
	public static function is_for_staff( Entry $entry ): bool {
		return Channel::Assistant->value === $entry->route ? Confirm::Staff->value === $entry->confirm : self::needs_staff( $entry );
	}

	/**
	 * If the tool's rule has become stricter since the call, that rule applies.
	 */
	public static function needs_staff( Entry $entry ): bool {
		$tool = Catalog::current()->tools[ $entry->ability ] ?? null;
		return Confirm::Staff->value === $entry->confirm || ( null !== $tool && Confirm::Staff === ApprovalRequest::needed_from( $tool, $entry->user_id ) );
	}

	/**
	 * A caller may always look at their own call, and withdraw it.
	 */
	public static function may_see( Entry $entry ): bool {
		return Confirm::None->value !== $entry->confirm && ! $entry->is_being_prepared() && ( get_current_user_id() === $entry->user_id || self::may_approve( $entry ) );
	}

	/**
	 * @return list<Entry>
	 */
	private static function open( string $condition, int ...$values ): array {
		return [] === Catalog::current()->stored ? [] : Ledger::for_display( "state = %s AND deadline > %d AND {$condition} ORDER BY id LIMIT 200", Entry::WAITING, Entry::now(), ...$values );
	}
}
