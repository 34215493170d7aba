<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Auth\AgentConnections;
use SeluBridge\Auth\SignIn;
use SeluBridge\Configuration\Preferences;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Retention;
use SeluBridge\Sidecar\Client;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Record;

/**
 * The hourly job. It closes open calls that nobody has asked about, and deletes rows and payloads that have expired.
 */
final class Upkeep {
	public static function run(): void {
		Failure::caught( self::refresh_open_calls( ... ) );
		Failure::caught( static fn () => Retention::delete_older_than( Preferences::number( 'retention_days' ) ) );
		Failure::caught( self::delete_sign_in_data( ... ) );
	}

	private static function delete_sign_in_data(): void {
		if ( SignIn::has_tables() ) {
			Record::delete_expired();
			AgentConnections::delete_ended_before( time() - Preferences::number( 'retention_days' ) * 86_400 );
		}
	}

	private static function refresh_open_calls(): void {
		$now = Entry::now();
		// Waiting calls sort first. They need no sidecar, and the loop stops at the first failure to reach it.
		$query = '( state = %s AND deadline < %d ) OR state = %s OR ( state = %s AND sent_at < %d ) ORDER BY sent_at LIMIT 400';
		foreach ( Ledger::each( $query, Entry::WAITING, $now, Entry::JOB, Entry::RUNNING, $now - Client::longest_request() * 1000 ) as $entry ) {
			Pending::refresh( $entry );
		}
	}
}
