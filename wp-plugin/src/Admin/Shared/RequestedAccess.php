<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Shared;

use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\CapabilityDefinition;

/**
 * Describes the access that a capability asks for, in an administrator's words.
 *
 * @phpstan-import-type Requests from CapabilityDefinition as Asked
 */
final class RequestedAccess {

	/**
	 * @param Asked $requests
	 */
	public static function as_line( array $requests ): string {
		return [] === self::in_words( $requests ) ? __( 'Nothing', 'selu-bridge' ) : wp_sprintf_l( '%l', self::in_words( $requests ) );
	}

	/**
	 * @param Asked $requests
	 * @return list<string>
	 */
	public static function in_words( array $requests ): array {
		$words = [
			'storage'     => __( 'keep data for this site', 'selu-bridge' ),
			'caller'      => __( 'know each caller’s user ID and roles', 'selu-bridge' ),
			'site_access' => __( 'reach this site', 'selu-bridge' ),
			'notify'      => __( 'have this site email its callers and staff', 'selu-bridge' ),
			'any_host'    => __( 'reach any public host', 'selu-bridge' ),
			/* translators: %s: A list of hosts. */
			'hosts'       => sprintf( __( 'reach %s', 'selu-bridge' ), implode( ', ', $requests['hosts'] ) ),
		];
		return array_values( array_intersect_key( $words, array_filter( $requests ) ) );
	}

	/**
	 * Warns that saving the form also grants the capability's requests.
	 */
	public static function warn_of_grant( Capability $capability ): void {
		if ( ! $capability->is_granted() ) {
			/* translators: 1: A capability's label, 2: A list of things that it asks to do. */
			$message = __( '“%1$s” asks to %2$s. Switching one of its tools on allows that.', 'selu-bridge' );
			Notice::inline( 'info', sprintf( $message, $capability->definition->label, self::as_line( $capability->definition->requests ) ) );
		}
	}
}
