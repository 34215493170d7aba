<?php
/**
 * Runs at each `docker compose up`. It updates our plugin, and leaves the owner's choices alone.
 */

declare( strict_types=1 );

// Each step needs WordPress loaded anew, with what the one before has installed.
$step = $argv[1] ?? '';
if ( '' === $step ) {
	$status = 0;
	foreach ( [ 'wordpress', 'plugins', 'sync' ] as $next ) {
		passthru( PHP_BINARY . ' ' . __FILE__ . " {$next}", $status );
		if ( 0 !== $status ) {
			exit( 1 );
		}
	}
	exit;
}

define( 'WP_INSTALLING', 'wordpress' === $step );
$_SERVER['HTTP_HOST'] = 'localhost';
require '/var/www/html/wp-load.php';
require_once ABSPATH . 'wp-admin/includes/admin.php';
require_once ABSPATH . 'wp-admin/includes/class-wp-upgrader.php';

function setup_read( string $name ): string {
	return (string) file_get_contents( __DIR__ . "/{$name}" );
}

function setup_wordpress(): void {
	require_once ABSPATH . 'wp-admin/includes/upgrade.php';
	if ( ! is_blog_installed() ) {
		add_filter( 'pre_wp_mail', '__return_true' );
		wp_install( 'Bike workshop', 'admin', 'admin@shop.example', false, '', setup_read( 'admin-password' ) );
		update_option( 'permalink_structure', '/%postname%/' );
		delete_option( 'rewrite_rules' );
		add_role( 'customer', 'Customer', [ 'read' => true ] );
	}
	wp_mkdir_p( WPMU_PLUGIN_DIR );
	// @mago-expect lint:use-wp-functions
	copy( __DIR__ . '/cron.php', WPMU_PLUGIN_DIR . '/cron.php' );
}

function setup_plugins(): void {
	// Nothing here needs the checks for updates that would follow.
	remove_all_actions( 'upgrader_process_complete' );
	$skin = new WP_Ajax_Upgrader_Skin();
	if ( true !== ( new Plugin_Upgrader( $skin ) )->install( __DIR__ . '/selu-bridge.zip', [ 'overwrite_package' => true, 'clear_update_cache' => false ] ) ) {
		throw new RuntimeException( $skin->get_error_messages() );
	}
	if ( ! is_dir( WP_PLUGIN_DIR . '/mcp-adapter' ) ) {
		( new Plugin_Upgrader( $skin ) )->install( 'https://downloads.wordpress.org/plugin/mcp-adapter.latest-stable.zip', [ 'clear_update_cache' => false ] );
	}
	wp_clean_plugins_cache( false );
	activate_plugin( 'selu-bridge/selu-bridge.php' );
	if ( is_wp_error( activate_plugin( 'mcp-adapter/mcp-adapter.php' ) ) ) {
		echo "The MCP Adapter could not be had. Agents can still connect with `selu-bridge mcp`.\n";
	}
}

/**
 * The connection itself is set by constants, in docker-compose.yml.
 *
 * @throws RuntimeException If the sidecar does not answer.
 */
function setup_sync(): void {
	wp_set_current_user( (int) current( get_users( [ 'role' => 'administrator', 'orderby' => 'ID', 'number' => 1, 'fields' => 'ID' ] ) ) );
	$error = rest_do_request( new WP_REST_Request( 'POST', '/selu-bridge/v1/sync' ) )->as_error();
	if ( null !== $error ) {
		throw new RuntimeException( $error->get_error_message() );
	}
	$admin    = get_user_by( 'login', 'admin' );
	$password = setup_read( 'admin-password' );
	$is_first = false !== $admin && wp_check_password( $password, $admin->user_pass );
	printf( "Ready: %s %s\n", esc_url_raw( admin_url( 'admin.php?page=selu-bridge' ) ), esc_html( $is_first ? "(login: admin, password: {$password})" : '' ) );
}

match ( $step ) {
	'wordpress' => setup_wordpress(),
	'plugins'   => setup_plugins(),
	default     => setup_sync(),
};
