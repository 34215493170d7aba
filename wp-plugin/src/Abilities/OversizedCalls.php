<?php

declare( strict_types=1 );

namespace SeluBridge\Abilities;

use SeluBridge\Auth\Caller;
use SeluBridge\Auth\Channel;
use SeluBridge\Calls\Refusals;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Tool;
use SeluBridge\Json\Reader;
use SeluBridge\Json\Slices;
use SeluBridge\Ledger\Entry;
use SeluBridge\Support\Failure;
use WP_REST_Request;
use WP_REST_Response;

/**
 * Refuses a call whose body PHP could not decode within its memory limit. It runs before WordPress decodes the body, and
 * so reads the request as text.
 */
final class OversizedCalls {
	/** How many decoded copies of the arguments WordPress, the MCP Adapter and this plugin can hold at once. */
	private const COPIES = 4;

	public static function refuse( mixed $response, mixed $_server, WP_REST_Request $request ): mixed {
		$body = (string) $request->get_body();
		if ( null !== $response || 1 !== preg_match( RequestedTool::ROUTES, $request->get_route() ) || Reader::fits_in_memory( $body, self::COPIES ) ) {
			return $response;
		}
		[ $tool, $channel ] = self::requested( $request->get_route(), $body );
		if ( null === $tool ) {
			return $response;
		}
		// WordPress would still decode it, to look for parameters such as _fields.
		$request->set_body( '' );
		/* translators: %s: PHP's memory limit, such as "256M". */
		$message = sprintf( __( 'The arguments have too many values for this site’s PHP, whose memory_limit is %s. Send less at a time, or upload a file.', 'selu-bridge' ), (string) ini_get( 'memory_limit' ) );
		$failure = new Failure( 'too_large', $message, 413 );
		$call_id = Refusals::record( Entry::of( Caller::logged_in( $channel ), $tool ), $failure );
		if ( Channel::McpServer !== $channel ) {
			return $failure->to_call_error( $call_id );
		}
		$result = [ 'content' => [ [ 'type' => 'text', 'text' => $failure->full_message() ] ], 'isError' => true ];
		return new WP_REST_Response( [ 'jsonrpc' => '2.0', 'id' => self::scalar_at( $body, 'id' ), 'result' => $result ] );
	}

	/**
	 * @return array{Tool|null, Channel}
	 */
	private static function requested( string $route, string $body ): array {
		$catalog = Catalog::current();
		$found   = [];
		if ( 1 === preg_match( RunRoute::ROUTE, $route, $found ) ) {
			return [ $catalog->by_ability( $found[1] ), Channel::CoreRest ];
		}
		if ( 1 === preg_match( '~^/selu-bridge/v1/tools/([^/]+)~i', $route, $found ) ) {
			return [ $catalog->by_mcp_name( $found[1] ), Channel::ToolRoute ];
		}
		$ability = self::scalar_at( $body, 'params', 'arguments', 'ability_name' );
		return [ $catalog->by_mcp_name( self::scalar_at( $body, 'params', 'name' ) ) ?? $catalog->by_ability( (string) $ability ), Channel::McpServer ];
	}

	private static function scalar_at( string $body, string ...$path ): string|int|float|bool|null {
		// At a depth of 1, a list or an object gives null without being decoded.
		/** @var string|int|float|bool|null */
		return json_decode( Slices::at( $body, array_values( $path ) ), depth: 1 );
	}
}
