<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Tool;
use SeluBridge\Support\Readable;

/**
 * What applying a document changes, and what is then left to do. All of it is plain text.
 */
final class PlanReport {
	/** @var list<string> Abilities. */
	public readonly array $held;
	/** @var list<string> The site's credentials that are still to be set. */
	public readonly array $credentials;
	/** @var list<string> */
	public readonly array $warnings;

	/** @var list<array{capability: string, name: string, required: bool}> */
	private readonly array $unset;

	/**
	 * @param list<string>                 $changes
	 * @param list<string>                 $warnings
	 * @param array<array-key, Capability> $capabilities Those that the document names, as they are afterwards.
	 */
	public function __construct( public readonly array $changes, array $warnings, array $capabilities ) {
		$held  = [];
		$unset = [];
		foreach ( $capabilities as $capability ) {
			array_push( $held, ...array_map( static fn ( Tool $tool ): string => $tool->ability, $capability->held_tools() ) );
			$credentials = $capability->site_credentials();
			foreach ( $credentials->declared as $declared ) {
				if ( 'set' !== $credentials->status( $declared['name'] ) ) {
					$unset[] = [ 'capability' => $capability->definition->id, 'name' => $declared['name'], 'required' => $declared['required'] ];
				}
			}
			array_push( $warnings, ...self::warnings_about( $capability ) );
		}
		$this->held        = $held;
		$this->unset       = $unset;
		$this->warnings    = array_map( Readable::text( ... ), $warnings );
		$this->credentials = array_map(
			static fn ( array $one ): string => Readable::text( "{$one['capability']}: {$one['name']}" ) . ( $one['required'] ? '' : ' ' . __( '(optional)', 'selu-bridge' ) ),
			$unset
		);
	}

	/**
	 * @return array<string, list<string>> Apart from the changes, the lists that are not empty, by their headings.
	 */
	public function remarks(): array {
		return array_filter(
			[
				__( 'Held until an administrator accepts them on this site', 'selu-bridge' ) => $this->held,
				__( 'Credentials still to be set', 'selu-bridge' )                           => $this->credentials,
				__( 'Warnings', 'selu-bridge' )                                              => $this->warnings,
			]
		);
	}

	/**
	 * @return list<string>
	 */
	public function lines(): array {
		$lines = [] === $this->changes ? [ self::nothing_differs() ] : $this->changes;
		foreach ( $this->remarks() as $heading => $items ) {
			array_push( $lines, '', "{$heading}:", ...array_map( static fn ( string $item ): string => "  {$item}", $items ) );
		}
		return $lines;
	}

	/**
	 * @return array<string, mixed>
	 */
	public function to_array(): array {
		return [ 'changed' => [] !== $this->changes, 'changes' => $this->changes, 'held' => $this->held, 'credentials' => $this->unset, 'warnings' => $this->warnings ];
	}

	public static function nothing_differs(): string {
		return __( 'Nothing differs: the site has this configuration already.', 'selu-bridge' );
	}

	/**
	 * @return list<string>
	 */
	private static function warnings_about( Capability $capability ): array {
		$is_held  = [] !== $capability->held_tools();
		$warnings = [
			/* translators: %s: A capability's id. */
			__( '%s asks for more than the configuration grants it.', 'selu-bridge' ) => ! $capability->is_granted() && ( $is_held || [] !== Tool::released( $capability->tools ) ),
			/* translators: %s: A capability's id. */
			__( '%s has an update waiting. If the configuration was made with that version, accept the update.', 'selu-bridge' ) => $is_held && null !== $capability->definition->update,
			/* translators: %s: A capability's id. */
			__( '%s has not listed its tools yet, so their names and pins are unchecked. Set its credentials, sync, and apply again.', 'selu-bridge' ) => Document::awaits_tools( $capability ),
		];
		return array_map( static fn ( string $warning ): string => sprintf( $warning, $capability->definition->id ), array_keys( array_filter( $warnings ) ) );
	}
}
