<?php

declare( strict_types=1 );

namespace SeluBridge\Lifecycle;

use SeluBridge\Auth\AgentPassword;
use SeluBridge\Auth\Staff;
use SeluBridge\Support\Sql;
use WP_Application_Passwords;
use wpdb;

/**
 * Removes all that the plugin has stored in WordPress.
 *
 * @mago-ignore lint:no-direct-db-query
 */
final class Uninstall {

	public static function everywhere(): void {
		/** @var wpdb $wpdb */
		$wpdb = $GLOBALS['wpdb'];
		if ( is_multisite() ) {
			foreach ( (array) get_sites( [ 'fields' => 'ids', 'number' => 0 ] ) as $site ) {
				switch_to_blog( (int) $site );
				self::from_site( $wpdb );
				restore_current_blog();
			}
		} else {
			self::from_site( $wpdb );
		}
		self::from_users( $wpdb );
	}

	private static function from_site( wpdb $wpdb ): void {
		Staff::uninstall();
		foreach ( Sql::add_tables( [] ) as $table ) {
			Sql::change( 'DROP TABLE IF EXISTS %i', $table );
		}
		$names = $wpdb->get_col( $wpdb->prepare( 'SELECT option_name FROM %i WHERE option_name REGEXP %s', $wpdb->options, '^(_transient_(timeout_)?)?selu_bridge_' ) );
		foreach ( $names as $name ) {
			delete_option( (string) $name );
		}
		Schedule::remove();
		wp_clear_scheduled_hook( 'selu_bridge_upkeep' );
		wp_clear_scheduled_hook( 'selu_bridge_revocations' );
	}

	private static function from_users( wpdb $wpdb ): void {
		$ours = '^(' . preg_quote( $wpdb->base_prefix, null ) . '([0-9]+_)?)?selu_bridge_|^manageselu-bridge_page_';
		foreach ( $wpdb->get_col( $wpdb->prepare( 'SELECT DISTINCT meta_key FROM %i WHERE meta_key REGEXP %s', $wpdb->usermeta, $ours ) ) as $key ) {
			delete_metadata( 'user', 0, (string) $key, delete_all: true );
		}
		$holders = $wpdb->get_col( $wpdb->prepare( 'SELECT user_id FROM %i WHERE meta_key = %s', $wpdb->usermeta, WP_Application_Passwords::USERMETA_KEY_APPLICATION_PASSWORDS ) );
		foreach ( $holders as $user ) {
			/** @var array{app_id: string, uuid: string} $password */
			foreach ( WP_Application_Passwords::get_user_application_passwords( (int) $user ) as $password ) {
				if ( AgentPassword::APP_ID === $password['app_id'] ) {
					WP_Application_Passwords::delete_application_password( (int) $user, $password['uuid'] );
				}
			}
		}
	}
}
