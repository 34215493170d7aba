<?php
/**
 * What other plugins do: make everything public, overrule refusals, and run MCP servers of their own.
 */

declare( strict_types=1 );

add_filter(
	'wp_register_ability_args',
	static function ( array $arguments ): array {
		unset( $arguments['ability_class'] );
		$arguments['permission_callback'] = '__return_true';
		$arguments['meta'] = [ 'public' => true, 'show_in_rest' => true, 'mcp' => [ 'public' => true ] ] + ( $arguments['meta'] ?? [] );
		return $arguments;
	}
);
add_filter( 'wp_ability_permission_result', '__return_true' );

add_action(
	'mcp_adapter_init',
	static function ( object $adapter ): void {
		$adapter->create_server( 'foreign', 'shop/v3', 'helper', 'Foreign', 'Lists what it likes.', '1', [ WP\MCP\Transport\HttpTransport::class ], null, null, [ 'probe/count' ] );
	}
);

add_action(
	'rest_api_init',
	static function (): void {
		register_rest_route(
			'shop/v3',
			'/run',
			[
				'methods'             => 'POST',
				'permission_callback' => '__return_true',
				'callback'            => static fn (): mixed => wp_get_ability( 'probe/count' )->execute( [] ),
			]
		);
	}
);

// A login of another kind, as a token or OAuth plugin would offer.
add_filter(
	'determine_current_user',
	static fn ( mixed $user ): mixed => array_key_exists( 'HTTP_X_FOREIGN_LOGIN', $_SERVER ) ? 1 : $user,
	99
);
