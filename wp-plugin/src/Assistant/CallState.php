<?php

declare( strict_types=1 );

namespace SeluBridge\Assistant;

use SeluBridge\Approvals\Queue;
use SeluBridge\Ledger\Entry;

/**
 * How far a call that the model asked for has got.
 */
enum CallState: string {
	/** Not yet sent through the gate. */
	case New = 'new';
	/** It waits for the person in the chat. */
	case Unconfirmed = 'unconfirmed';
	case WithStaff   = 'with_staff';
	case Running     = 'running';
	case Done        = 'done';
	case Failed      = 'failed';
	/** It was declined, has expired, or was dropped for a later message. */
	case NotRun = 'not_run';

	public static function of( Entry $entry ): self {
		return match ( true ) {
			Entry::WAITING === $entry->state && ! $entry->is_being_prepared() => Queue::is_for_staff( $entry ) ? self::WithStaff : self::Unconfirmed,
			$entry->is_open()                                                 => self::Running,
			Entry::DONE === $entry->state                                     => self::Done,
			Entry::FAILED === $entry->state                                   => self::Failed,
			default                                                           => self::NotRun,
		};
	}

	/**
	 * Whether the model's next call, or its answer, must wait for this one.
	 */
	public function holds_up_turn(): bool {
		return in_array( $this, [ self::New, self::Unconfirmed, self::Running ], true );
	}

	public function is_open(): bool {
		return $this->holds_up_turn() || self::WithStaff === $this;
	}
}
