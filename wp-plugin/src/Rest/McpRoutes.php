<?php

declare( strict_types=1 );

namespace SeluBridge\Rest;

use SeluBridge\Abilities\CurrentRequest;
use SeluBridge\Mcp\Prompts;
use SeluBridge\Mcp\Tools;
use WP_REST_Request;

/**
 * The routes that offer a user's MCP tools and prompts as plain REST, for `selu-bridge mcp`.
 */
final class McpRoutes {
	public static function register(): void {
		Route::for_users( 'GET', '/tools', Tools::offered( ... ) );
		Route::for_users( 'GET', '/prompts', static fn (): array => [ 'instructions' => Prompts::instructions(), 'prompts' => Prompts::prompts() ] );

		$prompt = static fn ( WP_REST_Request $request ): array => Prompts::prompt( Route::name( $request ), Route::body( $request ) );
		Route::for_users( 'POST', '/prompts/(?P<name>[^/]+)', $prompt, Route::text( 'name', 'The prompt’s name.' ) + Route::text( 'locale', 'A language, such as de or pt-BR.' ) );

		$call = static fn ( WP_REST_Request $request ): mixed => Tools::call( Route::name( $request ), (string) $request->get_body() );
		$name = Route::text( 'name', 'The tool’s MCP name. The body holds its arguments.' );
		// TOOL_ROUTE makes its calls external.
		Route::add( 'POST', '/tools/(?P<name>[^/]+)', $call, $name, [ 'permission_callback' => 'is_user_logged_in', CurrentRequest::TOOL_ROUTE => true ] );
	}
}
