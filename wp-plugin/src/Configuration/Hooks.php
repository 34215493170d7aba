<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Catalog\Capability;
use SeluBridge\Json;
use SeluBridge\Sidecar\Client;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Sidecar\SiteIdentity;
use SeluBridge\Support\Failure;

/**
 * Runs a capability's hooks for settings and privacy. They are pinned like its tools.
 */
final class Hooks {
	/**
	 * The keys that every request for a tool or a hook has.
	 *
	 * @return array<string, mixed>
	 */
	public static function context( Capability $capability ): array {
		return [
			'site'         => SiteIdentity::id(),
			'site_url'     => home_url(),
			'time_zone'    => wp_timezone_string(),
			'installation' => $capability->definition->installation,
			'grants'       => $capability->grants(),
		];
	}

	/**
	 * @param array<string, mixed> $context
	 * @return array<array-key, mixed> Its answer, whose form the sidecar has checked.
	 * @throws Failure If it failed, or may not run.
	 */
	public static function run( Capability $capability, string $hook, array $context ): array {
		if ( $capability->is_held() ) {
			/* translators: %s: A capability's label. */
			$message = __( '“%s” has changed, and none of its code runs until an administrator accepts the difference under Selu Bridge → Tools.', 'selu-bridge' );
			throw new Failure( 'stale_pin', sprintf( $message, $capability->definition->label ), 409 );
		}
		SiteIdentity::check_address();
		$context += [ 'pin' => $capability->definition->pin, 'locale' => get_user_locale(), 'session' => 'hooks' ] + self::context( $capability );
		try {
			return (array) Json::as_arrays( ( new Client( Connection::current() ) )->hook( $capability, $hook, $context ) );
		} catch ( Failure $failure ) {
			throw Sync::if_pin_is_stale( $failure, $capability, __( 'Try again.', 'selu-bridge' ) );
		}
	}
}
