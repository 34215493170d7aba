<?php
/**
 * Plugin Name: No outside requests
 * Description: Keeps the demo site, and a browser that shows it, from calling out. Mail goes to a file.
 */

declare( strict_types=1 );

add_filter(
	'pre_wp_mail',
	// @mago-ignore lint:use-wp-functions
	static function ( mixed $_sent, array $mail ): bool {
		// An attachment may be deleted once its mail is sent, so its text is logged too.
		$files = array_map( static fn ( mixed $path ): string|false => file_get_contents( (string) $path ), array_filter( (array) $mail['attachments'] ) );
		return false !== file_put_contents( dirname( ABSPATH ) . '/mail.log', (string) wp_json_encode( $mail + [ 'files' => (object) $files ] ) . "\n", FILE_APPEND | LOCK_EX );
	},
	10,
	2
);
add_filter( 'pre_option_show_avatars', '__return_zero' );
remove_action( 'wp_head', 'print_emoji_detection_script', 7 );

// WP_HTTP_BLOCK_EXTERNAL stops these too, but each would then log a warning.
add_filter( 'translations_api', static fn (): array => [ 'translations' => [] ] );
foreach ( [ 'core', 'plugins', 'themes' ] as $kind ) {
	remove_action( 'admin_init', "_maybe_update_{$kind}" );
}
add_action(
	'init',
	static fn (): array => array_map( remove_all_actions( ... ), [ 'wp_version_check', 'wp_update_plugins', 'wp_update_themes', 'wp_site_health_scheduled_check' ] )
);
foreach ( [ 'plugins', 'themes', 'update', 'update-core' ] as $screen ) {
	remove_action( "load-{$screen}.php", 'wp_update_plugins' );
	remove_action( "load-{$screen}.php", 'wp_update_themes' );
}
add_action(
	'upgrader_process_complete',
	static function (): void {
		remove_all_actions( 'upgrader_process_complete', 10 );
		remove_all_actions( 'upgrader_process_complete', 20 );
	},
	0
);
add_action(
	'admin_init',
	static function (): void {
		remove_action( 'admin_print_scripts', 'print_emoji_detection_script' );
	}
);
