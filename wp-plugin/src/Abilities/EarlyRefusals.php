<?php

declare( strict_types=1 );

namespace SeluBridge\Abilities;

use SeluBridge\Calls\Gate;
use SeluBridge\Calls\Refusals;
use SeluBridge\Catalog\GetCallTool;
use SeluBridge\Ledger\Entry;
use SeluBridge\Support\Failure;
use WP_Error;
use WP_REST_Request;
use WP_REST_Response;

/**
 * Records calls that are refused before our ability is executed. Core's run route and the MCP Adapter turn many calls
 * away themselves, so this asks the gate as soon as their request arrives.
 */
final class EarlyRefusals {
	/** Why the requested tool is not registered, if its caller could otherwise use it. */
	private static ?WP_Error $unregistered = null;

	/**
	 * @param array{callback?: mixed} $handler
	 */
	public static function inspect_request( mixed $response, array $handler, WP_REST_Request $request ): mixed {
		Refusals::begin_request();
		self::$unregistered = null;
		$tool               = RequestedTool::of( $handler, $request );
		if ( null === $tool || GetCallTool::ABILITY === $tool->ability || Registrar::is_taken( $tool ) ) {
			return $response;
		}
		$caller = CurrentRequest::caller();
		try {
			Gate::authorize( $caller, $tool );
		} catch ( Failure $failure ) {
			$call_id            = Refusals::record_early( Entry::of( $caller, $tool ), $failure );
			self::$unregistered = 409 === $failure->status ? $failure->to_call_error( $call_id ) : null;
			return $response;
		}
		if ( $response instanceof WP_Error ) {
			// WordPress has refused the request itself, such as for invalid JSON. Its code and status stay.
			$data    = (array) $response->get_error_data();
			$failure = new Failure( 'invalid_arguments', $response->get_error_message(), (int) ( $data['status'] ?? 400 ) );
			$call_id = Refusals::record_early( Entry::of( $caller, $tool ), $failure );
			return new WP_Error( $response->get_error_code(), $failure->full_message(), $data + [ 'ran' => 'no', 'call_id' => $call_id ] );
		}
		return $response;
	}

	/**
	 * Replaces the "not found" of core and the adapter with the reason why the tool is unavailable.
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
	 * Adds a Retry-After header to our errors, for clients that do not read the body.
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
}
