<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Capabilities;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Exposure;
use SeluBridge\Catalog\Tool;

/**
 * A capability's overall state on this site, as the list shows it.
 */
enum CapabilityState: string {
	case Ready     = 'ready';
	case Attention = 'attention';
	case Off       = 'off';

	public static function of( Capability $capability ): self {
		$was_allowed = $capability->is_granted() || $capability->asks_for_more();
		if ( ! $was_allowed || [] === array_filter( $capability->tools, static fn ( Tool $tool ): bool => Exposure::Off !== $tool->exposure ) ) {
			return self::Off;
		}
		return null === self::problem( $capability ) ? self::Ready : self::Attention;
	}

	public static function problem( Capability $capability ): ?string {
		return match ( true ) {
			[] !== $capability->held_tools() => __( 'It has changed, and waits for you to accept the difference.', 'selu-bridge' ),
			$capability->asks_for_more()     => __( 'It asks for more than you have allowed.', 'selu-bridge' ),
			$capability->is_granted()        => $capability->missing_requirement(),
			default                          => null,
		};
	}

	public static function tools_in_words( Capability $capability ): string {
		$released = Tool::released( $capability->tools );
		/* translators: 1: A number of tools, 2: The number of all of them. */
		return sprintf( __( '%1$s of %2$s released', 'selu-bridge' ), number_format_i18n( count( $released ) ), number_format_i18n( count( $capability->tools ) ) );
	}

	public function label(): string {
		return match ( $this ) {
			self::Ready     => __( 'Ready', 'selu-bridge' ),
			self::Attention => __( 'Needs attention', 'selu-bridge' ),
			self::Off       => __( 'Not in use', 'selu-bridge' ),
		};
	}

	public function badge(): string {
		$class = match ( $this ) {
			self::Ready     => 'is-good',
			self::Attention => 'is-bad',
			self::Off       => '',
		};
		return sprintf( '<span class="selu-bridge-state %s">%s</span>', $class, esc_html( $this->label() ) );
	}
}
