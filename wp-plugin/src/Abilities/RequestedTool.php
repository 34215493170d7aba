<?php

declare( strict_types=1 );

namespace SeluBridge\Abilities;

use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Tool;
use WP_REST_Abilities_V1_Run_Controller;
use WP_REST_Request;

/**
 * Finds the tool that a REST request calls, whether or not that tool is registered.
 */
final class RequestedTool {
	/** The routes that agents use: ours, core's for abilities, and the MCP Adapter's. */
	public const ROUTES = '~^/?(selu-bridge|wp-abilities|mcp)/~i';

	/**
	 * @param array{callback?: mixed, ...} $handler
	 */
	public static function of( array $handler, WP_REST_Request $request ): ?Tool {
		$callback = $handler['callback'] ?? null;
		$owner    = is_array( $callback ) ? $callback[0] ?? null : null;
		if ( $owner instanceof WP_REST_Abilities_V1_Run_Controller ) {
			return Catalog::current()->by_ability( (string) $request->get_url_params()['name'] );
		}
		if ( array_key_exists( CurrentRequest::TOOL_ROUTE, $handler ) ) {
			return Catalog::current()->by_mcp_name( (string) $request->get_url_params()['name'] );
		}
		/** @var array{jsonrpc?: mixed, method?: mixed, params?: mixed} $message */
		$message = (array) $request->get_json_params();
		if ( ! array_key_exists( 'jsonrpc', $message ) || 'tools/call' !== ( $message['method'] ?? null ) ) {
			return null;
		}
		$parameters = (array) ( $message['params'] ?? [] );
		$name       = $parameters['name'] ?? null;
		$ability    = 'mcp-adapter-execute-ability' === $name ? ( (array) ( $parameters['arguments'] ?? [] ) )['ability_name'] ?? null : null;
		return is_string( $ability ) ? Catalog::current()->by_ability( $ability ) : Catalog::current()->by_mcp_name( $name );
	}
}
