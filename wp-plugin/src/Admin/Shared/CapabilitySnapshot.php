<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Shared;

use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Tool;

/**
 * The facts about a capability that several forms are based on.
 */
final class CapabilitySnapshot {
	public static function of( Capability $capability, Snapshot $snapshot = new Snapshot() ): Snapshot {
		/* translators: %s: A capability's label. */
		$sentence = sprintf( __( '“%s” now comes from another package or folder.', 'selu-bridge' ), $capability->definition->label );
		return $snapshot->fact( 'installation', $capability->definition->installation, $sentence );
	}

	/**
	 * For a form that grants what the capability asks for.
	 */
	public static function with_access( Capability $capability, Snapshot $snapshot = new Snapshot() ): Snapshot {
		$definition = $capability->definition;
		/* translators: 1: A capability's label, 2: A list of things that it asks to do. */
		$asks = sprintf( __( '“%1$s” now asks to: %2$s', 'selu-bridge' ), $definition->label, RequestedAccess::as_line( $definition->requests ) );
		self::of( $capability, $snapshot )->fact( "requests {$definition->id}", $definition->requests, $asks );
		/* translators: %s: A capability's label. */
		return $capability->is_granted() ? $snapshot : $snapshot->fact( 'not granted', $definition->id, sprintf( __( '“%s” is no longer allowed what it asks for.', 'selu-bridge' ), $definition->label ) );
	}

	public static function with_pin( Tool $tool, Snapshot $snapshot = new Snapshot() ): Snapshot {
		/* translators: %s: A tool's or a capability's label. */
		return $snapshot->fact( "pin {$tool->ability}", $tool->definition->pin, sprintf( __( '“%s” has a new definition.', 'selu-bridge' ), $tool->definition->label ) );
	}
}
