<?php

declare( strict_types=1 );

namespace SeluBridge\Auth;

use Override;
use SeluBridge\Support\Charset;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Options;
use SensitiveParameter;
use WP_Application_Passwords;
use WP_User;
use wpdb;

/**
 * Application passwords that work only on our MCP and tool routes.
 *
 * WordPress stores the hash of an HMAC of the agent's password, and only these routes compute that HMAC. So the
 * password opens nothing else, even when this plugin is off.
 */
final class AgentPassword extends ApplicationPassword {
	public const APP_ID  = '5e1b71d9-e0a9-4e47-9a55-30ad5e1ab21d';
	private const PREFIX = 'agent_';

	private static bool $is_in_use = false;

	/**
	 * @return string The password. It cannot be retrieved later.
	 */
	public static function issue( WP_User $user, string $name ): string {
		if ( ! wp_is_application_passwords_available_for_user( $user ) ) {
			throw self::switched_off();
		}
		Options::change( Options::SITE, static fn ( array $site ): array => $site + [ 'agent_key' => bin2hex( random_bytes( 32 ) ) ] );
		/** @var wpdb $wpdb */
		$wpdb    = $GLOBALS['wpdb'];
		$name    = Charset::with_entities( $wpdb->usermeta, 'meta_value', $name );
		$created = WP_Application_Passwords::create_new_application_password( $user->ID, [ 'name' => wp_slash( $name ), 'app_id' => self::APP_ID ] );
		if ( is_wp_error( $created ) ) {
			throw Failure::invalid( $created->get_error_message() );
		}
		$password = self::PREFIX . wp_generate_password( 32, false );
		$records  = array_map(
			static fn ( array $record ): array => $record['uuid'] === ( (array) $created[1] )['uuid']
				? [ 'password' => WP_Application_Passwords::hash_password( self::stored_secret( $password ) ) ] + $record
				: $record,
			WP_Application_Passwords::get_user_application_passwords( $user->ID )
		);
		if ( false === update_user_meta( $user->ID, PasswordList::KEY, wp_slash( $records ) ) ) {
			throw new Failure( 'not_saved', __( 'The database did not take the credential.', 'selu-bridge' ), 500 );
		}
		return $password;
	}

	/**
	 * @mago-ignore lint:validated-sanitized-input WordPress reads these two in the same way.
	 */
	public static function authenticate( mixed $user ): mixed {
		$password = $_SERVER['PHP_AUTH_PW'] ?? '';
		if ( 0 !== (int) $user || ! str_starts_with( $password, self::PREFIX ) || ! AgentRoutes::is_requested() ) {
			return $user;
		}
		// An object cache can keep WordPress's note that the site has no application passwords yet.
		add_filter( 'pre_site_option_' . WP_Application_Passwords::OPTION_KEY_IN_USE, '__return_true' );
		$found = wp_authenticate_application_password( null, $_SERVER['PHP_AUTH_USER'] ?? '', self::stored_secret( $password ) );
		self::$is_in_use = $found instanceof WP_User;
		return $found instanceof WP_User ? $found->ID : $user;
	}

	/**
	 * Goes by what authenticate() saw. The stored app_id proves nothing: a user can set it on any password.
	 */
	#[Override]
	public function current_login( int $user ): ?array {
		return self::$is_in_use ? parent::current_login( $user ) : null;
	}

	public static function any_issued(): bool {
		return array_key_exists( 'agent_key', Options::get( Options::SITE ) );
	}

	public static function switched_off(): Failure {
		return Failure::invalid( __( 'Application passwords are off for this user. They need HTTPS, or a site that is marked local.', 'selu-bridge' ) );
	}

	private static function stored_secret( #[SensitiveParameter] string $password ): string {
		return hash_hmac( 'sha256', $password, (string) ( Options::get( Options::SITE )['agent_key'] ?? wp_salt() ) );
	}
}
