<?php
/**
 * The baselines: abilities that do nothing but answer, an MCP server for one of them, and a request without our plugin.
 */

declare( strict_types=1 );

use WP\MCP\Core\McpAdapter;
use WP\MCP\Transport\HttpTransport;

if ( array_key_exists( 'HTTP_WITHOUT_PLUGIN', $_SERVER ) ) {
	add_filter( 'option_active_plugins', static fn ( array $active ): array => array_diff( $active, [ 'selu-bridge/selu-bridge.php' ] ) );
}

add_action(
	'wp_abilities_api_init',
	static function (): void {
		foreach ( [ 'bench/read' => true, 'bench/write' => false ] as $name => $reads ) {
			wp_register_ability(
				$name,
				[
					'label'               => 'Native',
					'description'         => 'Returns its input.',
					'category'            => 'site',
					'input_schema'        => [ 'type' => 'object', 'properties' => [ 'date' => [ 'type' => 'string' ] ] ],
					'permission_callback' => 'is_user_logged_in',
					'execute_callback'    => static fn ( array $input ): array => [ 'result' => $input ],
					'meta'                => [ 'public' => true, 'show_in_rest' => true, 'annotations' => [ 'readonly' => $reads ] ],
				]
			);
		}
	}
);

// Only on its own route, like ours, so that it slows no other request.
if ( '/wp-json/mcp/native' === sanitize_text_field( wp_unslash( $_SERVER['REQUEST_URI'] ?? '' ) ) ) {
	add_action(
		'mcp_adapter_init',
		static fn ( McpAdapter $adapter ): mixed => $adapter->create_server( 'native', 'mcp', 'native', 'Native', 'The baseline.', '1', [ HttpTransport::class ], null, null, [ 'bench/read' ] )
	);
}
