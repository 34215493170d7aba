<?php

declare( strict_types=1 );

namespace SeluBridge\Mcp;

use SeluBridge\Abilities\Registrar;
use SeluBridge\Calls\Call;
use SeluBridge\Calls\Gate;
use SeluBridge\Calls\Refusals;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Tool;
use SeluBridge\Failure;
use SeluBridge\Ledger\Entry;
use SeluBridge\Rest;
use WP_REST_Request;

/**
 * A user's MCP tools over plain REST, for `selu-bridge mcp`.
 */
final class ToolRoutes {
	public static function register(): void {
		Rest::for_users( 'GET', '/tools', self::list_tools( ... ) );
		register_rest_route(
			Rest::ROUTES,
			'/tools/(?P<name>[^/]+)',
			[
				'methods'             => 'POST',
				// Origin knows this route by the class in its callback.
				'callback'            => [ self::class, 'call_tool' ],
				'permission_callback' => 'is_user_logged_in',
			]
		);
	}

	/**
	 * @return array{tools: list<array<string, mixed>>}
	 */
	private static function list_tools(): array {
		return [ 'tools' => array_values( array_map( self::describe( ... ), array_filter( Registrar::by_mcp_name(), Gate::offers( ... ) ) ) ) ];
	}

	public static function call_tool( WP_REST_Request $request ): mixed {
		$name    = Rest::name( $request );
		$tool    = Catalog::current()->by_mcp_name( $name );
		if ( null === $tool || Registrar::is_taken( $tool ) ) {
			/* translators: %s: A tool's name. */
			$message = sprintf( __( 'This site has no tool named %s.', 'selu-bridge' ), $name );
			return ( new Failure( 'unknown_tool', $message, 404 ) )->to_call_error( wp_generate_uuid4() );
		}
		$body = trim( (string) $request->get_body() );
		$sent = json_decode( '' === $body ? '{}' : $body, true );
		if ( ! is_array( $sent ) || str_starts_with( $body, '[' ) ) {
			$failure = new Failure( 'invalid_arguments', __( 'The body must be the arguments as one JSON object.', 'selu-bridge' ), 400 );
			return $failure->to_call_error( Refusals::record( Entry::of( $tool ), $failure ) );
		}
		// One that isn't registered is refused by the gate, which says why.
		return wp_has_ability( $tool->ability ) ? wp_get_ability( $tool->ability )?->execute( $sent ) : Call::run( $tool->ability, $sent );
	}

	/**
	 * The same entry that the adapter makes of the ability.
	 *
	 * @return array<string, mixed>
	 */
	private static function describe( Tool $tool ): array {
		$definition = $tool->definition + $tool->details();
		return [
			'name'         => $definition['mcp_name'],
			'title'        => $definition['label'],
			'description'  => $tool->description(),
			'inputSchema'  => array_replace( $definition['input_schema'], [ 'properties' => (object) $definition['input_schema']['properties'] ] ),
			'outputSchema' => $definition['output_schema'],
			'annotations'  => [
				'title'           => $definition['label'],
				'readOnlyHint'    => $definition['annotations']['readonly'],
				'destructiveHint' => $definition['annotations']['destructive'],
				'idempotentHint'  => $definition['annotations']['idempotent'],
			],
		];
	}
}
