<?php
/**
 * Reads the variables that docker-compose.yml gives to the official image. WordPress makes its own salts.
 *
 * It declares no strict_types, because cache plugins insert a line at the top of this file.
 */

foreach ( [ 'HOST', 'NAME', 'USER' ] as $part ) {
	define( "DB_{$part}", getenv( "WORDPRESS_DB_{$part}" ) );
}
define( 'DB_PASSWORD', file_get_contents( (string) getenv( 'WORDPRESS_DB_PASSWORD_FILE' ) ) );
define( 'DB_CHARSET', 'utf8mb4' );
// @mago-expect lint:no-eval
eval( (string) getenv( 'WORDPRESS_CONFIG_EXTRA' ) );

$table_prefix = 'wp_';

require_once ABSPATH . 'wp-settings.php';
