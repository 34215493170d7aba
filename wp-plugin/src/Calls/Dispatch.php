<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Auth\Caller;
use SeluBridge\Catalog\Tool;
use SeluBridge\Configuration\Sync;
use SeluBridge\Files\MediaLibrary;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Outcome;
use SeluBridge\Sidecar\Client;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Sidecar\DeletedUsers;
use SeluBridge\Sidecar\SiteIdentity;
use SeluBridge\Support\AfterResponse;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Sql;

/**
 * Sends an authorized call to the sidecar, and records its outcome in the ledger.
 */
final class Dispatch {
	public static function mark_running( Entry $entry ): void {
		$entry->state   = Entry::RUNNING;
		$entry->ran     = 'maybe';
		$entry->sent_at = Entry::now();
	}

	/**
	 * @return array<array-key, mixed>
	 * @throws Failure If the call failed.
	 */
	public static function send( Caller $caller, Tool $tool, Entry $entry, string $arguments ): array {
		self::mark_running( $entry );
		$entry->in_memory['arguments'] = $arguments;

		$windows = null;
		try {
			$windows = RepeatWindows::suspend_for( $tool, $entry, $arguments );
			$files   = str_contains( $arguments, '"attachments"' ) ? MediaLibrary::upload_attachments( $caller->user, json_decode( $arguments, true ) ) : [];
			$outcome = Answer::from( self::invoke( $caller, $tool, $entry, $arguments, [ 'files' => (object) $files ] ) );
		} catch ( Failure $failure ) {
			$outcome = $failure;
		}
		$entry->duration_ms = Entry::now() - $entry->sent_at;

		// If the connection broke after the call was sent, it stays open, and the sidecar is asked for its outcome
		// later.
		$is_lost = $outcome instanceof Failure && 'sidecar_unreachable' === $outcome->reason && 'maybe' === $outcome->ran;
		if ( $is_lost || ( is_array( $outcome ) && array_key_exists( 'pending', $outcome ) ) ) {
			$entry->state       = Entry::JOB;
			$entry->was_pending = 1;
			$outcome            = $outcome instanceof Failure ? $outcome->with_note( Pending::polling_hint( $entry ) ) : Pending::answer( $entry );
		} else {
			Outcome::close( $entry, $outcome );
		}
		$record = static function () use ( $entry, $windows ): void {
			Ledger::try_save( $entry );
			$windows?->settle( $entry );
		};
		// A success is recorded after the response, to save the caller the wait. If that fails, a write already has its
		// open row, and the sidecar's journal has the outcome.
		if ( Entry::DONE === $entry->state ) {
			AfterResponse::run( $record );
		} elseif ( Sql::is_reachable() ) {
			$record();
		}
		return $outcome instanceof Failure ? throw $outcome : $outcome;
	}

	/**
	 * Has the sidecar check the call, so that nobody is asked to approve one that cannot run.
	 */
	public static function dry_run( Caller $caller, Tool $tool, Entry $entry ): void {
		try {
			self::invoke( $caller, $tool, $entry, $entry->arguments, [ 'dry_run' => true ] );
		} catch ( Failure $failure ) {
			throw new Failure( $failure->reason, $failure->getMessage(), $failure->status );
		}
	}

	/**
	 * @param array<string, mixed> $more
	 * @return array<array-key, mixed>
	 */
	private static function invoke( Caller $caller, Tool $tool, Entry $entry, string $arguments, array $more ): array {
		try {
			return ( new Client( Connection::current() ) )->invoke( $tool, $arguments, $more + self::context( $caller, $tool, $entry ) );
		} catch ( Failure $failure ) {
			if ( 'stale_pin' !== $failure->reason ) {
				throw $failure;
			}
			Sync::after_stale_pin( $tool );
			throw $failure->with_note( __( 'List the tools again. If it is missing, an administrator has yet to accept the change.', 'selu-bridge' ) );
		}
	}

	/**
	 * @return array<string, mixed>
	 */
	private static function context( Caller $caller, Tool $tool, Entry $entry ): array {
		$capability = $tool->capability;
		$config     = Gate::credentials_for( $caller, $capability );
		return [
			'call_id'      => $entry->call_id,
			'label'        => Cancellation::label( $entry, $capability, $config ),
			'site'         => SiteIdentity::id(),
			'site_url'     => home_url(),
			// The sidecar refuses the call if these are out of date, so credentials never reach code that nobody
			// approved.
			'installation' => $entry->installation,
			'pin'          => $entry->pin,
			'user'         => DeletedUsers::name_for( $caller->user->ID ),
			'session'      => $caller->session,
			'thread'       => $caller->session,
			'grants'       => $capability->grants(),
			'config'       => (object) ( $config + ( $capability->chosen['settings'] ?? [] ) ),
			'caller'       => [
				'id'    => $caller->user->ID,
				'roles' => $caller->roles,
				'staff' => $caller->is_staff(),
			],
		];
	}
}
