<?php

declare( strict_types=1 );

namespace SeluBridge\Catalog;

use SeluBridge\Check;
use SeluBridge\Failure;
use SeluBridge\Options;

/**
 * A release is for one definition. This accepts new ones, and keeps their text to compare with.
 *
 * @phpstan-type Texts array{capability?: string, tools?: array<string, string>}
 */
final class Pins {
	/**
	 * Accepts all that has changed in a capability, its requests included.
	 *
	 * @throws Failure If that could not be stored.
	 */
	public static function accept( Capability $capability ): void {
		$released = Tool::released( $capability->tools );
		self::keep_texts( $capability, $released );
		Choices::change(
			$capability,
			static function ( array $chosen ) use ( $capability, $released ): array {
				$rules = (array) ( $chosen['tools'] ?? [] );
				foreach ( $released as $tool ) {
					$rules[ $tool->definition['name'] ] = [ 'pin' => $tool->definition['pin'] ] + (array) $rules[ $tool->definition['name'] ];
				}
				return [ 'grants' => $capability->definition['requests'], 'tools' => $rules ] + $chosen;
			}
		);
	}

	/**
	 * @param list<Tool> $tools Those whose current definition is being accepted.
	 * @throws Failure If that could not be stored.
	 */
	public static function keep_texts( Capability $capability, array $tools ): void {
		$installation = $capability->definition['installation'];
		// While another tool is held, the administrator has yet to see how the capability changed.
		$others_wait = [] !== array_filter( $capability->held_tools(), static fn ( Tool $held ): bool => ! in_array( $held, $tools, true ) );
		$current     = self::texts( 'current', $capability );
		Options::change(
			Options::DEFINITIONS,
			static function ( array $stored ) use ( $installation, $tools, $others_wait, $current ): array {
				/** @var array{accepted?: array<string, Texts>} $stored */
				$accepted = $stored['accepted'][ $installation ] ?? [];
				foreach ( $tools as $tool ) {
					$accepted['tools'][ $tool->definition['name'] ] = $current['tools'][ $tool->definition['name'] ] ?? '';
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
		$parts    = [ [ 'subject' => $capability->definition['id'], 'accepted' => $accepted['capability'] ?? '', 'current' => $current['capability'] ?? '' ] ];
		foreach ( $capability->held_tools() as $tool ) {
			$name    = $tool->definition['name'];
			$parts[] = [ 'subject' => $tool->ability, 'accepted' => $accepted['tools'][ $name ] ?? '', 'current' => $current['tools'][ $name ] ?? '' ];
		}
		$differ = static fn ( array $part ): bool => '' !== $part['accepted'] && $part['accepted'] !== $part['current'];
		return [] === $capability->held_tools() ? [] : array_values( array_filter( $parts, $differ ) );
	}

	public static function may_follow(): bool {
		return in_array( wp_get_environment_type(), [ 'local', 'development' ], true );
	}

	/**
	 * @throws Failure If this is no site for it.
	 */
	public static function follow( Capability $capability, mixed $wanted ): void {
		$follows = Check::flag( 'follow', $wanted );
		if ( $follows && ! self::may_follow() ) {
			throw Failure::invalid( __( 'Released tools can follow each sync only on a site whose WP_ENVIRONMENT_TYPE is local or development.', 'selu-bridge' ) );
		}
		Choices::change( $capability, static fn ( array $chosen ): array => [ 'follows' => $follows ] + $chosen );
	}

	/**
	 * @return Texts
	 */
	private static function texts( string $which, Capability $capability ): array {
		/** @var array<string, array<string, Texts>> $stored */
		$stored = Options::get( Options::DEFINITIONS );
		return $stored[ $which ][ $capability->definition['installation'] ] ?? [];
	}
}
