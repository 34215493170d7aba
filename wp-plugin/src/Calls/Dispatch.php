<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Auth\Caller;
use SeluBridge\Catalog\Confirm;
use SeluBridge\Catalog\Tool;
use SeluBridge\Configuration\Hooks;
use SeluBridge\Configuration\Sync;
use SeluBridge\Files\MediaLibrary;
use SeluBridge\Json;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Outcome;
use SeluBridge\Sidecar\CallLog;
use SeluBridge\Sidecar\Client;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Sidecar\DeletedUsers;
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
			$files   = str_contains( $arguments, '"attachments"' ) ? self::attachments( $caller, (array) json_decode( $arguments, true ) ) : [];
			$context = [ 'files' => (object) $files ] + self::context( $caller, $tool, $entry );
			if ( $tool->writes() ) {
				Cancellation::check_before_sending( (string) $context['label'] );
			}
			$outcome = Answer::from( self::ask( $tool, static fn ( Client $client ): array => $client->invoke( $tool, $arguments, $context ) ), $entry );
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
	 * Has the sidecar check the call, and the tool's `prepare` hook if it has one, so that nobody is asked to approve a
	 * call that cannot succeed.
	 *
	 * @return array{string, string} The arguments that will run, and what they mean in words.
	 */
	public static function prepare( Caller $caller, Tool $tool, Entry $entry, string $arguments ): array {
		try {
			$context = self::context( $caller, $tool, $entry );
			if ( ! $tool->details()->is_prepared ) {
				self::ask( $tool, static fn ( Client $client ): array => $client->invoke( $tool, $arguments, [ 'dry_run' => true ] + $context ) );
				return [ $arguments, '' ];
			}
			// The call's id is kept for the call itself. Staff read the summary in the site's language.
			$context  = [ 'call_id' => CallLog::preparation_id( $entry ) ] + ( Confirm::Staff->value === $entry->confirm ? [ 'locale' => get_locale() ] : [] ) + $context;
			$prepared = self::ask( $tool, static fn ( Client $client ): array => $client->prepare( $tool, $arguments, $context ) );
			return [ Json::encode( $prepared['arguments'] ), (string) $prepared['summary'] ];
		} catch ( Failure $failure ) {
			throw new Failure( $failure->reason, $failure->getMessage(), $failure->status, extra: array_intersect_key( $failure->extra, [ 'crashed' => true ] ) );
		}
	}

	/**
	 * @param array<array-key, mixed> $arguments
	 * @return array<array-key, mixed> The files from the media library, once the sidecar has them.
	 */
	private static function attachments( Caller $caller, array $arguments ): array {
		return $caller->is_visitor() && [] !== (array) ( $arguments['attachments'] ?? [] )
			? throw new Failure( 'forbidden', __( 'Only someone who is signed in can give a tool a file.', 'selu-bridge' ), 403 )
			: MediaLibrary::upload_attachments( $caller->user, $arguments );
	}

	/**
	 * @param callable(Client): array<array-key, mixed> $request
	 * @return array<array-key, mixed>
	 */
	private static function ask( Tool $tool, callable $request ): array {
		try {
			return $request( new Client( Connection::current() ) );
		} catch ( Failure $failure ) {
			throw Sync::if_pin_is_stale( $failure, $tool->capability, __( 'List the tools again. If it is missing, an administrator has yet to accept the change.', 'selu-bridge' ) );
		}
	}

	/**
	 * @return array<string, mixed>
	 */
	private static function context( Caller $caller, Tool $tool, Entry $entry ): array {
		$capability = $tool->capability;
		$config     = Gate::credentials_for( $caller, $capability );
		PersonalData::erase_if_listed( $capability, $caller->user->ID );
		return [
			'call_id'      => $entry->call_id,
			'label'        => Cancellation::label( $entry, $capability, $config ),
			'locale'       => get_user_locale( $caller->user ),
			// The sidecar refuses the call if these are out of date, so credentials never reach code that nobody
			// approved.
			'installation' => $entry->installation,
			'pin'          => $entry->pin,
			'user'         => DeletedUsers::name_for( $caller->user->ID ),
			'session'      => $caller->session,
			'thread'       => $caller->session,
			'config'       => (object) ( $config + ( $capability->chosen['settings'] ?? [] ) ),
			'caller'       => [
				'id'    => $caller->user->ID,
				'roles' => $caller->roles,
				'staff' => $caller->is_staff(),
			],
		] + Hooks::context( $capability );
	}
}
