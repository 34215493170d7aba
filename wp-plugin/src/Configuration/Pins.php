<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Tool;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Options;
use SeluBridge\Support\Validate;

/**
 * Accepts changes to released tools. A release covers one definition, identified by its pin. The accepted definition's
 * text is kept, to show what has changed later.
 *
 * @phpstan-type Texts array{capability?: string, tools?: array<string, string>}
 */
final class Pins {
	public const FOLLOW = [ 'type' => 'boolean', 'description' => 'Whether changes are accepted at each sync. Only on a development site.' ];

	/**
	 * Accepts all that has changed in a capability, its requests included.
	 */
	public static function accept( Capability $capability ): void {
		$released = Tool::released( $capability->tools );
		self::keep_texts( $capability, $released );
		ToolRules::change(
			$capability,
			static function ( array $chosen ) use ( $capability, $released ): array {
				$rules = (array) ( $chosen['tools'] ?? [] );
				foreach ( $released as $tool ) {
					$rules[ $tool->definition->name ] = [ 'pin' => $tool->definition->pin ] + (array) $rules[ $tool->definition->name ];
				}
				return [ 'grants' => $capability->definition->requests, 'tools' => $rules ] + $chosen;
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
	 * @return list<array{subject: string, accepted: string, current: string}> The parts that differ.
	 */
	public static function differences( Capability $capability ): array {
		$accepted = self::texts( 'accepted', $capability );
		$current  = self::texts( 'current', $capability );
		$parts    = [ [ 'subject' => $capability->definition->id, 'accepted' => $accepted['capability'] ?? '', 'current' => $current['capability'] ?? '' ] ];
		foreach ( $capability->held_tools() as $tool ) {
			$name    = $tool->definition->name;
			$parts[] = [ 'subject' => $tool->ability, 'accepted' => $accepted['tools'][ $name ] ?? '', 'current' => $current['tools'][ $name ] ?? '' ];
		}
		$differ = static fn ( array $part ): bool => '' !== $part['accepted'] && $part['accepted'] !== $part['current'];
		return [] === $capability->held_tools() ? [] : array_values( array_filter( $parts, $differ ) );
	}

	public static function follow( Capability $capability, mixed $follows ): void {
		Validate::value( 'follow', $follows, self::FOLLOW );
		if ( true === $follows && ! Capability::may_follow() ) {
			throw Failure::invalid( __( 'Released tools can follow each sync only on a site whose WP_ENVIRONMENT_TYPE is local or development.', 'selu-bridge' ) );
		}
		ToolRules::change( $capability, static fn ( array $chosen ): array => [ 'follows' => $follows ] + $chosen );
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
