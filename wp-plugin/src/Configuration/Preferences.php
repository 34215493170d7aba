<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Ledger\Retention;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Options;
use SeluBridge\Support\Validate;

/**
 * The site's settings that belong to no capability.
 */
final class Preferences {
	public const FIELDS = [
		'retention_days'   => [ 'type' => 'integer', 'minimum' => 1, 'maximum' => 3650, 'description' => 'For how many days the ledger keeps a call.' ],
		'approval_minutes' => [ 'type' => 'integer', 'minimum' => 1, 'maximum' => 10_080, 'description' => 'For how many minutes a call waits for approval.' ],
		'max_result_bytes' => [ 'type' => 'integer', 'minimum' => 1000, 'maximum' => 100_000_000, 'description' => 'Over MCP, a larger result is returned as a file.' ],
		'keep_payloads'    => [ 'type' => 'boolean', 'description' => 'Whether the ledger keeps arguments and answers.' ],
	];

	private const DEFAULT_NUMBERS = [ 'retention_days' => 90, 'approval_minutes' => 60, 'max_result_bytes' => 80_000 ];

	/**
	 * @throws Failure If they are in a later format. Going by the defaults could delete calls that are to be kept.
	 */
	public static function number( string $name ): int {
		if ( Options::are_newer() ) {
			throw Options::too_new();
		}
		return (int) ( Options::get( Options::PREFERENCES )[ $name ] ?? self::DEFAULT_NUMBERS[ $name ] );
	}

	/**
	 * @return array<string, int|bool>
	 */
	public static function all(): array {
		$names = array_keys( self::DEFAULT_NUMBERS );
		return array_combine( $names, array_map( self::number( ... ), $names ) ) + [ 'keep_payloads' => Retention::keeps_payloads() ];
	}

	/**
	 * @param array<array-key, mixed> $values Any of FIELDS.
	 * @throws Failure If one of them is invalid. Nothing has changed then.
	 */
	public static function change( array $values ): void {
		Validate::fields( $values, self::FIELDS );
		Options::change( Options::PREFERENCES, static fn ( array $stored ): array => $values + $stored );
		if ( false === ( $values['keep_payloads'] ?? null ) ) {
			Retention::drop_kept_payloads();
		}
	}
}
