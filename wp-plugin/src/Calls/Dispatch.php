<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Catalog\Sync;
use SeluBridge\Catalog\Tool;
use SeluBridge\Credentials\Credentials;
use SeluBridge\Failure;
use SeluBridge\Files\Media;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Outcome;
use SeluBridge\Ledger\Table;
use SeluBridge\Sidecar\Client;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Site;

/**
 * Sends an admitted call of the current user to the sidecar, and records how it went.
 */
final class Dispatch {
	public static function open( Entry $entry ): void {
		$entry->state   = Entry::RUNNING;
		$entry->ran     = 'maybe';
		$entry->sent_at = Entry::now();
	}

	/**
	 * @return array<array-key, mixed>
	 * @throws Failure If the call failed.
	 */
	public static function send( Tool $tool, Entry $entry, string $arguments ): array {
		self::open( $entry );
		$entry->at_hand['arguments'] = $arguments;
		try {
			$files   = str_contains( $arguments, '"attachments"' ) ? Media::stage( json_decode( $arguments, true ) ) : [];
			$outcome = Answer::from( self::ask( $tool, $entry, $arguments, [ 'files' => (object) $files ] ) );
		} catch ( Failure $failure ) {
			$outcome = $failure;
		}
		$entry->duration_ms = Entry::now() - $entry->sent_at;

		// Without an answer, only the sidecar knows how it ends. It is asked later.
		$is_lost = $outcome instanceof Failure && 'sidecar_unreachable' === $outcome->reason && 'maybe' === $outcome->ran;
		if ( $is_lost || ( is_array( $outcome ) && array_key_exists( 'pending', $outcome ) ) ) {
			$entry->state       = Entry::JOB;
			$entry->was_pending = 1;
			$outcome            = $outcome instanceof Failure ? $outcome->saying( Pending::how_to_ask( $entry ) ) : Pending::answer( $entry );
		} else {
			Outcome::close( $entry, $outcome );
		}
		$record = static function () use ( $entry ): void {
			Ledger::note( $entry );
			if ( 1 === $entry->is_write && 'no' !== $entry->ran ) {
				Repeats::drop_answers_ended_by( $entry );
			}
		};
		// A success need not wait for the disk: a write has its row already, and the sidecar knows its end.
		if ( Entry::DONE === $entry->state ) {
			AfterAnswer::run( $record );
		} elseif ( Table::is_reachable() ) {
			$record();
		}
		return $outcome instanceof Failure ? throw $outcome : $outcome;
	}

	/**
	 * Has the sidecar check the call, so that nobody is asked to approve one that cannot run.
	 *
	 * @throws Failure If it could not.
	 */
	public static function rehearse( Tool $tool, Entry $entry ): void {
		try {
			self::ask( $tool, $entry, $entry->arguments, [ 'dry_run' => true ] );
		} catch ( Failure $failure ) {
			throw new Failure( $failure->reason, $failure->getMessage(), $failure->status );
		}
	}

	/**
	 * @param array<string, mixed> $more
	 * @return array<array-key, mixed>
	 */
	private static function ask( Tool $tool, Entry $entry, string $arguments, array $more ): array {
		try {
			return ( new Client( Connection::current() ) )->invoke( $tool, $arguments, $more + self::context( $tool, $entry ) );
		} catch ( Failure $failure ) {
			if ( 'stale_pin' !== $failure->reason ) {
				throw $failure;
			}
			Sync::after_stale( $tool );
			throw $failure->saying( __( 'List the tools again. If it is missing, an administrator has yet to accept the change.', 'selu-bridge' ) );
		}
	}

	/**
	 * @return array<string, mixed>
	 */
	private static function context( Tool $tool, Entry $entry ): array {
		$capability = $tool->capability;
		$config     = [] === $capability->definition['credentials']
			? []
			: Credentials::of_site( $capability )->values() + Credentials::of_current_user( $capability )->values();
		return [
			'call_id'      => $entry->call_id,
			'site'         => Site::id(),
			'site_url'     => home_url(),
			// These two keep the credentials from any code that an administrator has not seen.
			'installation' => $entry->installation,
			'pin'          => $entry->pin,
			'user'         => (string) $entry->user_id,
			'session'      => $entry->session,
			'thread'       => $entry->session,
			'grants'       => $capability->grants(),
			'config'       => (object) ( $config + ( $capability->chosen['settings'] ?? [] ) ),
			'caller'       => [
				'id'    => $entry->user_id,
				'roles' => Gate::current_roles(),
				'staff' => current_user_can( 'selu_bridge_staff' ),
			],
		];
	}
}
