<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\CapabilityDefinition;
use SeluBridge\Catalog\Tool;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Options;
use SeluBridge\Support\Validate;

/**
 * Accepts changes to released tools. A release covers one definition, identified by its pin. The accepted definition's
 * text is kept, to show what has changed later.
 *
 * @phpstan-type Texts array{capability?: string, tools?: array<string, string>}
 * @phpstan-type Difference array{subject: string, accepted: string, current: string}
 * @phpstan-import-type StoredCapability from CapabilityDefinition
 */
final class Pins {
	public const FOLLOW = [ 'type' => 'boolean', 'description' => 'Whether changes are accepted at each sync. Only on a development site.' ];

	/**
	 * Accepts all that has changed in a capability, its requests included.
	 */
	public static function accept( Capability $capability ): void {
		self::accept_only( $capability, Tool::released( $capability->tools ), $capability->definition->requests );
	}

	/**
	 * @param list<Tool>           $released
	 * @param array<string, mixed> $grants
	 */
	public static function accept_only( Capability $capability, array $released, array $grants ): void {
		self::keep_texts( $capability, $released );
		ToolRules::change(
			$capability,
			static function ( array $chosen ) use ( $grants, $released ): array {
				$rules = (array) ( $chosen['tools'] ?? [] );
				foreach ( $released as $tool ) {
					$rules[ $tool->definition->name ] = [ 'pin' => $tool->definition->pin ] + (array) $rules[ $tool->definition->name ];
				}
				return [ 'grants' => $grants, 'tools' => $rules ] + $chosen;
			}
		);
	}

	/**
	 * @param list<Tool> $tools Those whose current definition is being accepted.
	 */
	public static function keep_texts( Capability $capability, array $tools ): void {
		$installation = $capability->definition->installation;
		// While other tools stay held, keep the capability's old text, so that their review still shows its change.
		$others_wait = [] !== array_filter( $capability->held_tools(), static fn ( Tool $held ): bool => ! in_array( $held, $tools, true ) );
		$current     = self::texts( 'current', $capability );
		Options::change(
			Options::DEFINITIONS,
			static function ( array $stored ) use ( $installation, $tools, $others_wait, $current ): array {
				/** @var array{accepted?: array<string, Texts>} $stored */
				$accepted = $stored['accepted'][ $installation ] ?? [];
				foreach ( $tools as $tool ) {
					$accepted['tools'][ $tool->definition->name ] = $current['tools'][ $tool->definition->name ] ?? '';
				}
				$accepted['capability']              = $others_wait ? $accepted['capability'] ?? '' : $current['capability'] ?? '';
				$stored['accepted'][ $installation ] = $accepted;
				return $stored;
			}
		);
	}

	/**
	 * @return list<Difference> The parts that differ.
	 */
	public static function differences( Capability $capability ): array {
		$held = $capability->held_tools();
		return [] === $held ? [] : self::compare( $capability, $held, self::texts( 'accepted', $capability ), self::texts( 'current', $capability ) );
	}

	/**
	 * @param Capability $other Another version of the capability.
	 * @param Texts      $texts Its texts.
	 * @return list<Difference> What differs from the version that the site runs, or while that is held, from what it accepted.
	 */
	public static function differences_to( Capability $capability, Capability $other, array $texts ): array {
		$accepted = [] === $capability->held_tools() ? [] : self::texts( 'accepted', $capability );
		/** @var Texts $before */
		$before = array_replace_recursive( self::texts( 'current', $capability ), $accepted );
		return self::compare( $other, $other->tools, $before, $texts );
	}

	/**
	 * @param StoredCapability $described As the sidecar sends it.
	 * @return Texts
	 */
	public static function texts_in( array $described ): array {
		/** @var Texts */
		return [ 'capability' => $described['pinned'] ?? '', 'tools' => array_column( $described['tools'], 'pinned', 'name' ) ];
	}

	public static function follow( Capability $capability, mixed $follows ): void {
		Validate::value( 'follow', $follows, self::FOLLOW );
		if ( true === $follows && ! Capability::may_follow() ) {
			throw Failure::invalid( __( 'Released tools can follow each sync only on a site whose WP_ENVIRONMENT_TYPE is local or development.', 'selu-bridge' ) );
		}
		ToolRules::change( $capability, static fn ( array $chosen ): array => [ 'follows' => $follows ] + $chosen );
	}

	/**
	 * @param list<Tool> $tools
	 * @param Texts      $before
	 * @param Texts      $after
	 * @return list<Difference>
	 */
	private static function compare( Capability $capability, array $tools, array $before, array $after ): array {
		$parts = [ [ 'subject' => $capability->definition->id, 'accepted' => $before['capability'] ?? '', 'current' => $after['capability'] ?? '' ] ];
		foreach ( $tools as $tool ) {
			$name    = $tool->definition->name;
			$parts[] = [ 'subject' => $tool->ability, 'accepted' => $before['tools'][ $name ] ?? '', 'current' => $after['tools'][ $name ] ?? '' ];
		}
		return array_values( array_filter( $parts, static fn ( array $part ): bool => '' !== $part['accepted'] && $part['accepted'] !== $part['current'] ) );
	}

	/**
	 * @return Texts
	 */
	private static function texts( string $which, Capability $capability ): array {
		/** @var array<string, array<string, Texts>> $stored */
		$stored = Options::get( Options::DEFINITIONS );
		return $stored[ $which ][ $capability->definition->installation ] ?? [];
	}
}
