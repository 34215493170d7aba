<?php

declare( strict_types=1 );

namespace SeluBridge\Mcp;

use SeluBridge\Abilities\CurrentRequest;
use SeluBridge\Abilities\Registrar;
use SeluBridge\Auth\Caller;
use SeluBridge\Calls\Gate;
use WP_REST_Response;

/**
 * Applies our rules on the servers of adapters before 0.5, which fire no hook for a call or a list.
 */
final class OldServers {
	public static function watch(): void {
		// Over HTTP, a call is recognised by its body.
		add_filter( 'mcp_adapter_enable_stdio_transport', [ CurrentRequest::class, 'enter_mcp' ] );
		add_filter( 'rest_request_after_callbacks', [ self::class, 'filter_lists' ] );
	}

	public static function filter_lists( mixed $response ): mixed {
		$data = $response instanceof WP_REST_Response ? $response->get_data() : null;
		if ( $response instanceof WP_REST_Response && is_array( $data ) ) {
			$response->set_data( array_is_list( $data ) ? array_map( self::filter_message( ... ), $data ) : self::filter_message( $data ) );
		}
		return $response;
	}

	private static function filter_message( mixed $message ): mixed {
		$result = is_array( $message ) && array_key_exists( 'jsonrpc', $message ) ? (array) ( $message['result'] ?? [] ) : [];
		if ( ! is_array( $message ) || ! is_array( $result['tools'] ?? null ) ) {
			return $message;
		}
		$caller = Caller::agent_of( wp_get_current_user() );
		$hidden = [];
		foreach ( Registrar::by_mcp_name() as $tool ) {
			if ( ! Gate::offers( $caller, $tool ) ) {
				$hidden[] = strtr( $tool->ability, '/', '-' );
			}
		}
		$is_shown = static fn ( mixed $entry ): bool => ! is_array( $entry ) || ! in_array( $entry['name'] ?? null, $hidden, true );
		return array_replace( $message, [ 'result' => array_replace( $result, [ 'tools' => array_values( array_filter( $result['tools'], $is_shown ) ) ] ) ] );
	}
}
