<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Tool;

/**
 * Tells each sync which versions the site keeps, and has it accept the one that the site is switching to.
 */
final class AcceptedVersions {

	/**
	 * Stored ahead of the switch. Whichever sync first sees that version then accepts it, so no tool is held in between.
	 */
	public static function begin( VersionReview $review ): void {
		$accepting = [ 'number' => $review->version['number'], 'pins' => $review->pins(), 'requests' => $review->other->definition->requests ];
		ToolRules::change( $review->capability, static fn ( array $chosen ): array => [ 'accepting' => $accepting ] + $chosen );
	}

	/**
	 * For a sync, once it has stored the catalog.
	 */
	public static function finish( Capability $capability ): void {
		$accepting = $capability->chosen['accepting'] ?? null;
		if ( null !== $accepting && ( $capability->definition->version['number'] ?? null ) === $accepting['number'] ) {
			$was_shown = static fn ( Tool $tool ): bool => ( $accepting['pins'][ $tool->definition->name ] ?? null ) === $tool->definition->pin;
			Pins::accept_only( $capability, array_values( array_filter( Tool::released( $capability->tools ), $was_shown ) ), $accepting['requests'] );
			self::abandon( $capability );
		}
	}

	/**
	 * For a sync's request. A capability of which nothing is released or granted gets each new version at once.
	 *
	 * @return array<string, string> A pin of each capability whose version the site keeps, by installation.
	 */
	public static function pins(): array {
		$pins = [];
		foreach ( Catalog::current()->capabilities as $capability ) {
			$is_in_use = [] !== Tool::released( $capability->tools ) || [] !== array_filter( $capability->chosen['grants'] ?? [] );
			if ( $is_in_use && ! $capability->follows() ) {
				// Release 0.2.0 stored only the tools' pins.
				$pins[ $capability->definition->installation ] = '' === $capability->definition->pin ? ( $capability->tools[0] ?? null )?->definition->pin ?? '' : $capability->definition->pin;
			}
		}
		return $pins;
	}

	public static function abandon( Capability $capability ): void {
		ToolRules::change( $capability, static fn ( array $chosen ): array => array_diff_key( $chosen, [ 'accepting' => true ] ) );
	}
}
