<?php
/**
 * The baselines: an ability that does nothing but answer, and a request without our plugin.
 */

declare( strict_types=1 );

if ( array_key_exists( 'HTTP_WITHOUT_PLUGIN', $_SERVER ) ) {
	add_filter( 'option_active_plugins', static fn ( array $active ): array => array_diff( $active, [ 'selu-bridge/selu-bridge.php' ] ) );
}

add_action(
	'wp_abilities_api_init',
	static function (): void {
		wp_register_ability(
			'bench/native',
			[
				'label'               => 'Native',
				'description'         => 'Returns its input.',
				'category'            => 'site',
				'input_schema'        => [ 'type' => 'object', 'properties' => [ 'date' => [ 'type' => 'string' ] ] ],
				'permission_callback' => 'is_user_logged_in',
				'execute_callback'    => static fn ( array $input ): array => [ 'result' => $input ],
				'meta'                => [ 'public' => true, 'show_in_rest' => true, 'annotations' => [ 'readonly' => true ] ],
			]
		);
	}
);
