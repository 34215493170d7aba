<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Exposure;
use SeluBridge\Catalog\Tool;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Options;

/**
 * A change to the rules of several tools, of any capabilities. All of it is stored, or none.
 */
final class ToolsChange {
	/** @var array<string, Tool> By ability. */
	public readonly array $tools;

	/**
	 * @param array<array-key, Tool> $tools
	 * @param Exposure|null          $exposure Null if they keep theirs.
	 * @throws Failure If it would switch a held tool on, which accepts its change without a review.
	 */
	public function __construct( array $tools, private readonly ?Exposure $exposure ) {
		$this->tools = array_combine( array_map( static fn ( Tool $tool ): string => $tool->ability, $tools ), $tools );
		foreach ( in_array( $exposure, [ null, Exposure::Off ], true ) ? [] : $tools as $tool ) {
			if ( $tool->is_held() ) {
				/* translators: %s: A tool's label. */
				throw new Failure( 'stale_pin', sprintf( __( '“%s” is held. Accept its difference first, or leave it out.', 'selu-bridge' ), $tool->definition->label ), 409 );
			}
		}
	}

	/**
	 * @return list<string> Without those that have been deleted.
	 */
	public static function suggested_roles( Tool $tool ): array {
		return array_values( array_filter( $tool->suggested_roles(), wp_roles()->is_role( ... ) ) );
	}

	/**
	 * @return array<string, Capability>
	 */
	public function capabilities(): array {
		return Capability::of_tools( $this->tools );
	}

	/**
	 * @param callable(Tool): array<string, mixed> $more What else changes for a tool.
	 */
	public function apply( callable $more ): void {
		$exposure = null === $this->exposure ? [] : [ 'exposure' => $this->exposure->value ];
		Options::locked(
			function () use ( $exposure, $more ): void {
				foreach ( $this->capabilities() as $capability ) {
					$own = array_filter( $this->tools, static fn ( Tool $tool ): bool => $capability === $tool->capability );
					ToolRules::change_tools( $capability, array_values( array_map( static fn ( Tool $tool ): array => [ $tool, $exposure + $more( $tool ) ], $own ) ) );
				}
			}
		);
	}
}
