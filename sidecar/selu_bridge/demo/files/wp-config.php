<?php
/**
 * The demo site's configuration. What differs between runs is in wp-config.json, one folder up.
 *
 * It declares no strict_types, because cache plugins insert a line at the top of this file.
 */

/** @var array{url: string, socket: string, salt: string} $demo */
$demo = json_decode( (string) file_get_contents( dirname( __DIR__ ) . '/wp-config.json' ), true );

define( 'DB_NAME', 'wordpress' );
define( 'DB_USER', 'root' );
define( 'DB_PASSWORD', '' );
define( 'DB_HOST', "localhost:{$demo['socket']}" );
define( 'DB_CHARSET', 'utf8mb4' );
define( 'DB_COLLATE', '' );
define( 'WP_HOME', $demo['url'] );
define( 'WP_SITEURL', $demo['url'] );
foreach ( [ 'AUTH', 'SECURE_AUTH', 'LOGGED_IN', 'NONCE' ] as $use ) {
	define( "{$use}_KEY", hash_hmac( 'sha256', "{$use}_KEY", $demo['salt'] ) );
	define( "{$use}_SALT", hash_hmac( 'sha256', "{$use}_SALT", $demo['salt'] ) );
}

// Application passwords work over plain HTTP only on a local site.
define( 'WP_ENVIRONMENT_TYPE', 'local' );
define( 'WP_HTTP_BLOCK_EXTERNAL', true );
// The one exception is the host of the assistant's model.
if ( is_file( dirname( __DIR__ ) . '/model-host' ) ) {
	define( 'WP_ACCESSIBLE_HOSTS', file_get_contents( dirname( __DIR__ ) . '/model-host' ) );
}
define( 'DISABLE_WP_CRON', true );
define( 'AUTOMATIC_UPDATER_DISABLED', true );
define( 'FS_METHOD', 'direct' );
define( 'WP_DEBUG', true );
define( 'WP_DEBUG_DISPLAY', false );
define( 'WP_DEBUG_LOG', dirname( __DIR__ ) . '/debug.log' );

$table_prefix = 'wp_';

require_once ABSPATH . 'wp-settings.php';
