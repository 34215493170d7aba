<?php
/**
 * Plugin Name:       Selu Bridge
 * Description:       Gives AI agents real tools that run in containers, not inside WordPress.
 * Version:           0.3.0
 * Requires at least: 6.9
 * Requires PHP:      8.1
 * License:           GPL-2.0-or-later
 * Text Domain:       selu-bridge
 * Domain Path:       /languages
 * Update URI:        false
 *
 * WordPress checks the requirements only on activation, and a site can be moved to an older
 * server afterwards. So this file keeps to the syntax of PHP 7.1.
 */

declare( strict_types=1 );

namespace SeluBridge;

defined( 'ABSPATH' ) || exit;

const VERSION     = '0.3.0';
const PLUGIN_FILE = __FILE__;

/**
 * The plugin's locks need GET_LOCK(), for which the SQLite drivers only pretend success.
 */
function is_on_sqlite(): bool {
	return false !== stripos( get_class( (object) $GLOBALS['wpdb'] ), 'sqlite' );
}

function unmet_requirement(): string {
	if ( is_on_sqlite() ) {
		return __( 'Selu Bridge needs a MySQL or MariaDB database, and this site runs on SQLite. It does nothing here.', 'selu-bridge' );
	}
	return sprintf(
		/* translators: 1: WordPress version, 2: PHP version. */
		__( 'Selu Bridge is doing nothing: it needs WordPress 6.9 and PHP 8.1 or newer, and this site has WordPress %1$s and PHP %2$s.', 'selu-bridge' ),
		get_bloginfo( 'version' ),
		(string) phpversion()
	);
}

function show_requirements(): void {
	if ( current_user_can( 'activate_plugins' ) ) {
		printf( '<div class="notice notice-error"><p>%s</p></div>', esc_html( unmet_requirement() ) );
	}
}

function refuse_activation(): void {
	wp_die( esc_html( unmet_requirement() ), '', [ 'back_link' => true, 'response' => 409 ] );
}

// Only registers the folder. WordPress reads a translation when its first string is needed.
load_plugin_textdomain( 'selu-bridge', false, dirname( plugin_basename( __FILE__ ) ) . '/languages' );

if ( version_compare( (string) phpversion(), '8.1', '>=' ) && is_wp_version_compatible( '6.9' ) && ! is_on_sqlite() ) {
	require_once __DIR__ . '/autoload.php';
	require __DIR__ . '/hooks.php';
} else {
	add_action( 'admin_notices', __NAMESPACE__ . '\show_requirements' );
	register_activation_hook( __FILE__, __NAMESPACE__ . '\refuse_activation' );
}
