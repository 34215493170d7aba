<?php
/**
 * The baselines: abilities that only answer or only ask the sidecar, an MCP server for one of them, and a request
 * without our plugin.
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
		$answer  = static fn ( array $input ): array => [ 'result' => $input ];
		$sidecar = static fn ( string $path, array $options ): mixed => json_decode(
			wp_remote_retrieve_body( wp_remote_request( (string) constant( 'BENCH_SIDECAR_URL' ) . $path, $options + [ 'headers' => [ 'Authorization' => 'Bearer ' . (string) constant( 'BENCH_SIDECAR_TOKEN' ) ] ] ) ),
			true
		);
		$works   = [
			'bench/read'    => $answer,
			'bench/write'   => $answer,
			'bench/hop'     => static fn (): array => [ 'result' => $sidecar( '/healthz', [] ) ],
			'bench/forward' => static fn ( array $input ): mixed => $sidecar( '/v1/invoke/echo/read', [ 'method' => 'POST', 'body' => wp_json_encode( [ 'arguments' => $input ] ) ] ),
		];
		foreach ( $works as $name => $work ) {
			wp_register_ability(
				$name,
				[
					'label'               => 'Native',
					'description'         => 'Returns its input.',
					'category'            => 'site',
					'input_schema'        => [ 'type' => 'object', 'properties' => [ 'date' => [ 'type' => 'string' ] ] ],
					'permission_callback' => 'is_user_logged_in',
					'execute_callback'    => $work,
					'meta'                => [ 'public' => true, 'show_in_rest' => true, 'annotations' => [ 'readonly' => 'bench/write' !== $name ] ],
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
