<?php
/**
 * Installs the plugin from its zip and makes the users, whose logins it prints as JSON.
 * Arguments: the site's folder, the zip.
 */

declare( strict_types=1 );

require "{$argv[1]}/wp-load.php";
require_once ABSPATH . 'wp-admin/includes/admin.php';
require_once ABSPATH . 'wp-admin/includes/class-wp-upgrader.php';

/**
 * @template T
 * @param T|WP_Error $outcome
 * @return T
 */
function demo_must( mixed $outcome ): mixed {
	if ( $outcome instanceof WP_Error ) {
		throw new RuntimeException( $outcome->get_error_message() );
	}
	return $outcome;
}

/**
 * @return array{login: string, password: string, app_password: string}
 */
function demo_user( string $login, string $role ): array {
	$id = username_exists( $login );
	if ( false === $id ) {
		$id = demo_must( wp_insert_user( [ 'user_login' => $login, 'user_email' => "{$login}@shop.example", 'user_pass' => wp_generate_password(), 'role' => $role ] ) );
	}
	$password = wp_generate_password( 16, false );
	wp_set_password( $password, $id );
	WP_Application_Passwords::delete_all_application_passwords( $id );
	$created = demo_must( WP_Application_Passwords::create_new_application_password( $id, [ 'name' => 'Demo agent' ] ) );
	return [ 'login' => $login, 'password' => $password, 'app_password' => (string) $created[0] ];
}

$skin = new WP_Ajax_Upgrader_Skin();
if ( true !== ( new Plugin_Upgrader( $skin ) )->install( $argv[2], [ 'overwrite_package' => true ] ) ) {
	demo_must( new WP_Error( 'not_installed', $skin->get_error_messages() ) );
}
foreach ( [ 'selu-bridge', 'mcp-adapter' ] as $slug ) {
	if ( is_dir( WP_PLUGIN_DIR . "/{$slug}" ) ) {
		demo_must( activate_plugin( "{$slug}/{$slug}.php" ) );
	}
}

add_role( 'customer', 'Customer', [ 'read' => true ] );
$users = [
	'admin'          => demo_user( 'admin', 'administrator' ),
	'customer'       => demo_user( 'customer', 'customer' ),
	'other_customer' => demo_user( 'other_customer', 'customer' ),
	'subscriber'     => demo_user( 'subscriber', 'subscriber' ),
];
// @mago-expect lint:no-unescaped-output This is JSON for a program, not a page.
echo wp_json_encode( $users );
