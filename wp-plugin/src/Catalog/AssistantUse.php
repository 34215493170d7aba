<?php

declare( strict_types=1 );

namespace SeluBridge\Catalog;

/**
 * For whom the site's assistant may use a released tool.
 */
enum AssistantUse: string {
	case Off = 'off';
	/** For users with one of the tool's roles. */
	case SignedIn = 'signed_in';
	/** For anyone, also without signing in. */
	case Visitors = 'visitors';

	/**
	 * What applies now. A tool that no longer suits visitors, perhaps after an update, needs a sign-in.
	 */
	public static function of( Tool $tool ): self {
		$chosen = self::tryFrom( $tool->rule['assistant'] ?? '' ) ?? self::Off;
		return self::Visitors === $chosen && null !== self::why_not_for_visitors( $tool ) ? self::SignedIn : $chosen;
	}

	public static function why_not_for_visitors( Tool $tool ): ?string {
		$definition = $tool->capability->definition;
		return match ( true ) {
			$tool->writes()                  => __( 'Visitors can use only tools that read.', 'selu-bridge' ),
			! $definition->is_shared         => __( 'Visitors can use only tools that run in a shared container.', 'selu-bridge' ),
			Confirm::None !== $tool->confirm => __( 'Visitors cannot use a tool whose calls need confirmation.', 'selu-bridge' ),
			default                          => null,
		};
	}

	public function label(): string {
		return match ( $this ) {
			self::Off      => __( 'Not in the chat', 'selu-bridge' ),
			self::SignedIn => __( 'After signing in', 'selu-bridge' ),
			self::Visitors => __( 'For every visitor', 'selu-bridge' ),
		};
	}
}
