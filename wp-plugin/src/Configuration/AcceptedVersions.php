<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Tool;
use SeluBridge\Support\Options;

/**
 * Tells each sync which versions the site keeps, and has it accept the one that the site is switching to.
 *
 * @phpstan-import-type Chosen from Capability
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
		/** @var array<string, Chosen> $choices */
		$choices = Options::get( Options::CHOICES );
		// A capability may be missing from one sync, and must not lose its version by that.
		foreach ( array_diff_key( $choices, array_column( array_column( Catalog::current()->capabilities, 'definition' ), 'id', 'installation' ) ) as $installation => $chosen ) {
			$pins[ $installation ] = (string) ( array_column( $chosen['tools'] ?? [], 'pin' )[0] ?? '' );
		}
		return array_filter( $pins );
	}

	public static function abandon( Capability $capability ): void {
		ToolRules::change( $capability, static fn ( array $chosen ): array => array_diff_key( $chosen, [ 'accepting' => true ] ) );
	}
}
