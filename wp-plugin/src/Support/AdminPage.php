<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

/**
 * The plugin's pages in wp-admin, by slug, so that screens and emails can link to them.
 */
enum AdminPage: string {
	case Overview      = 'selu-bridge';
	case Tools         = 'selu-bridge-tools';
	case Capabilities  = 'selu-bridge-capabilities';
	case Packages      = 'selu-bridge-packages';
	case Console       = 'selu-bridge-console';
	case Approvals     = 'selu-bridge-approvals';
	case Activity      = 'selu-bridge-activity';
	case Agents        = 'selu-bridge-agents';
	case SignIn        = 'selu-bridge-sign-in';
	case Assistant     = 'selu-bridge-assistant';
	case Settings      = 'selu-bridge-settings';
	case Configuration = 'selu-bridge-configuration';

	public static function versions_url( string $capability_id ): string {
		return self::Capabilities->url( [ 'capability' => $capability_id, 'tab' => 'versions' ] );
	}

	public function title(): string {
		return match ( $this ) {
			self::Overview      => __( 'Overview', 'selu-bridge' ),
			self::Tools         => __( 'Tools', 'selu-bridge' ),
			self::Capabilities  => __( 'Capabilities', 'selu-bridge' ),
			self::Packages      => __( 'Packages', 'selu-bridge' ),
			self::Console       => __( 'Console', 'selu-bridge' ),
			self::Approvals     => __( 'Approvals', 'selu-bridge' ),
			self::Activity      => __( 'Activity', 'selu-bridge' ),
			self::Agents        => __( 'Connect an agent', 'selu-bridge' ),
			self::SignIn        => __( 'Customer sign-in', 'selu-bridge' ),
			self::Assistant     => __( 'Assistant', 'selu-bridge' ),
			self::Settings      => __( 'Settings', 'selu-bridge' ),
			self::Configuration => __( 'Export and apply', 'selu-bridge' ),
		};
	}

	/**
	 * @param array<string, int|string> $query
	 */
	public function url( array $query = [] ): string {
		return admin_url( 'admin.php?' . http_build_query( [ 'page' => $this->value ] + $query, '', '&' ) );
	}
}
