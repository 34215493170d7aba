<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Support\OptionRows;

/**
 * When a right may last have been taken away. One small query tells a call whether it must ask the gate again.
 */
final class LastChange {
	private const OPTION = 'selu_bridge_last_change';
	/** For web servers whose clocks differ. */
	private const MARGIN_SECONDS = 2;

	public static function note(): void {
		OptionRows::write( [ self::OPTION => [ 'at' => time() ] ] );
	}

	public static function was_during_this_request(): bool {
		$changed_at = (int) ( OptionRows::read( [ self::OPTION ] )[ self::OPTION ]['at'] ?? 0 );
		return $changed_at >= (int) ( $_SERVER['REQUEST_TIME'] ?? 0 ) - self::MARGIN_SECONDS;
	}
}
