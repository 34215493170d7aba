<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Abilities\Registrar;
use SeluBridge\Catalog\Tool;
use SeluBridge\Failure;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Outcome;
use WP_Error;
use WP_REST_Request;
use WP_REST_Response;

/**
 * Puts refused calls into the ledger. Core's route and the adapter turn many away before our
 * ability is executed, or without knowing it at all, so their requests are looked at first.
 */
final class Refusals {
	/** @var array<string, string> The call id for each ability that this request was refused. */
	private static array $noted = [];
	/** Why this request's tool, which its caller may use, is not registered. */
	private static ?WP_Error $unregistered = null;

	/**
	 * @param array{callback?: mixed} $handler
	 */
	public static function inspect_request( mixed $response, array $handler, WP_REST_Request $request ): mixed {
		self::$noted        = [];
		self::$unregistered = null;
		$tool               = Target::of( $handler['callback'] ?? null, $request );
		try {
			if ( null !== $tool && GetCall::ABILITY !== $tool->ability && ! Registrar::is_taken( $tool ) ) {
				Gate::admit( $tool );
			}
		} catch ( Failure $failure ) {
			/** @var Tool $tool */
			self::$noted[ $tool->ability ] = self::record( Entry::of( $tool ), $failure );
			self::$unregistered            = 409 === $failure->status ? $failure->to_call_error( self::$noted[ $tool->ability ] ) : null;
		}
		return $response;
	}

	/**
	 * To an agent with an old list, core and the adapter can only say "not found".
	 */
	public static function explain( mixed $response ): mixed {
		$reason = self::$unregistered;
		$data   = $response instanceof WP_REST_Response ? $response->get_data() : null;
		if ( null !== $reason && $response instanceof WP_REST_Response && is_array( $data ) && is_array( $data['error'] ?? null ) ) {
			$response->set_data( array_replace( $data, [ 'error' => array_replace( $data['error'], [ 'message' => $reason->get_error_message() ] ) ] ) );
		}
		return null !== $reason && $response instanceof WP_Error ? $reason : $response;
	}

	/**
	 * For clients that read no body.
	 */
	public static function add_retry_time( mixed $response ): mixed {
		if ( $response instanceof WP_REST_Response && $response->is_error() ) {
			$error   = (array) $response->get_data();
			$seconds = ( (array) ( $error['data'] ?? [] ) )['retry_after'] ?? null;
			if ( is_int( $seconds ) && is_string( $error['code'] ?? null ) && str_starts_with( $error['code'], 'selu_bridge_' ) ) {
				$response->header( 'Retry-After', (string) $seconds );
			}
		}
		return $response;
	}

	public static function noted_id( string $ability ): ?string {
		return self::$noted[ $ability ] ?? null;
	}

	/**
	 * @return string The call's id.
	 */
	public static function record( Entry $entry, Failure $failure ): string {
		$noted = self::noted_id( $entry->ability );
		if ( null !== $noted ) {
			return $noted;
		}
		if ( 0 === $entry->user_id ) {
			// One row for each tool and minute, or anyone could fill the table.
			$entry->call_id = substr( wp_hash( $entry->ability . gmdate( 'YmdHi' ), 'auth', 'sha256' ), 0, 36 );
		}
		Outcome::close( $entry, $failure, Entry::REFUSED );
		Ledger::note( $entry );
		return $entry->call_id;
	}
}
