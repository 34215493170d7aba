<?php

declare( strict_types=1 );

namespace SeluBridge\Abilities;

use SeluBridge\Auth\Caller;
use SeluBridge\Auth\Channel;
use SeluBridge\Support\Options;
use WP_REST_Abilities_V1_Run_Controller;
use WP_REST_Request;
use WP_REST_Server;

/**
 * Builds the Caller for the current request. It goes by the request itself, never by an ability's `meta`, which any
 * plugin can change and any MCP server can ignore.
 */
final class CurrentRequest {
	/** The key by which the tool-call route marks its handler. */
	public const TOOL_ROUTE = 'selu_bridge_tool_route';

	/** @var list<array{request: WP_REST_Request, channel: Channel|null}> REST requests can nest. */
	private static array $requests = [];

	/** Stays true: a process that has served MCP, such as the adapter's stdio server, serves nothing else. */
	private static bool $serves_mcp = false;

	/**
	 * @param array{callback?: mixed, ...} $handler
	 */
	public static function enter_request( mixed $response, array $handler, WP_REST_Request $request ): mixed {
		$callback         = $handler['callback'] ?? null;
		$owner            = is_array( $callback ) ? $callback[0] ?? null : null;
		self::$requests[] = [
			'request' => $request,
			'channel' => match ( true ) {
				$owner instanceof WP_REST_Abilities_V1_Run_Controller => Channel::CoreRest,
				array_key_exists( self::TOOL_ROUTE, $handler ) => 'mcp' === $request->get_header( 'selu_bridge_via' ) ? Channel::McpStdio : Channel::ToolRoute,
				default => null,
			},
		];
		return $response;
	}

	public static function leave_request( mixed $response ): mixed {
		array_pop( self::$requests );
		return $response;
	}

	public static function enter_mcp( mixed $parameters ): mixed {
		self::$serves_mcp = true;
		return $parameters;
	}

	/**
	 * The body of the innermost REST request that is being served.
	 */
	public static function body(): string {
		return [] === self::$requests ? '' : (string) self::$requests[ count( self::$requests ) - 1 ]['request']->get_body();
	}

	public static function caller(): Caller {
		// A command such as the adapter's stdio server can run for days, so it must reread rules and roles.
		if ( 'cli' === PHP_SAPI ) {
			Options::refresh();
			wp_cache_delete( get_current_user_id(), 'user_meta' );
			wp_get_current_user()->for_site( get_current_blog_id() );
		}
		$outermost = array_values( array_filter( array_column( self::$requests, 'channel' ) ) )[0] ?? null;
		return Caller::logged_in( self::$serves_mcp ? Channel::McpServer : $outermost ?? ( self::speaks_json_rpc() ? Channel::McpServer : Channel::Php ) );
	}

	/**
	 * Recognises an MCP server that is not built on the adapter, on whatever route it lives.
	 */
	private static function speaks_json_rpc(): bool {
		foreach ( [ WP_REST_Server::get_raw_data(), self::body() ] as $body ) {
			$sent = (array) json_decode( $body, true );
			foreach ( array_is_list( $sent ) ? $sent : [ $sent ] as $message ) {
				if ( is_array( $message ) && array_key_exists( 'jsonrpc', $message ) ) {
					return true;
				}
			}
		}
		return false;
	}
}
