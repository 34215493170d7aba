<?php

declare( strict_types=1 );

namespace SeluBridge\Catalog;

use SeluBridge\Auth\Staff;

/**
 * Says why a tool cannot be used. It reads only stored data, so a list of tools changes only through a sync or an
 * administrator's decision.
 */
final class Availability {
	public static function why_unavailable( Tool $tool ): ?string {
		if ( $tool->is_held() ) {
			return __( 'It has changed, and is held until an administrator accepts the difference under Selu Bridge → Tools.', 'selu-bridge' );
		}
		if ( Confirm::Staff === $tool->confirm && ! Staff::existed() ) {
			return __( 'Staff must confirm its calls, but nobody is staff.', 'selu-bridge' );
		}
		return $tool->capability->missing_requirement();
	}

	public static function missing_requirement( Capability $capability ): ?string {
		$definition = $capability->definition;
		if ( [] !== $definition->unmet ) {
			return implode( ' ', $definition->unmet );
		}
		$credentials = [] === $definition->credentials ? [] : $capability->site_credentials()->missing();
		$settings    = array_filter(
			$definition->required_settings,
			static fn ( string $name ): bool => ! array_key_exists( $name, $capability->chosen['settings'] ?? [] )
				&& ! array_key_exists( 'default', $definition->settings[ $name ] ?? [] )
		);
		if ( [] === $credentials && [] === $settings ) {
			return null;
		}
		/* translators: %s: Names of credentials or settings. */
		return sprintf( __( 'It needs %s. An administrator sets that in wp-admin, under Selu Bridge → Capabilities.', 'selu-bridge' ), implode( ', ', [ ...$credentials, ...$settings ] ) );
	}
}
