<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Shared;

use SeluBridge\Admin\Ui\Text;
use SeluBridge\Catalog\Capability;
use SeluBridge\Configuration\DefinitionParts;
use SeluBridge\Configuration\Pins;

/**
 * Shows the differing parts of two definitions side by side, each under a plain heading.
 *
 * @phpstan-import-type Difference from Pins
 */
final class DefinitionDiff {

	/**
	 * @param Capability       $capability  Gives the labels.
	 * @param list<Difference> $differences
	 */
	public static function render( Capability $capability, array $differences, string $left, string $right ): void {
		$labels = $capability->tool_labels();
		$titles = [ 'title_left' => esc_html( $left ), 'title_right' => esc_html( $right ) ];
		foreach ( $differences as $difference ) {
			Text::heading( $labels[ $difference['subject'] ] ?? $capability->definition->label );
			foreach ( DefinitionParts::changed( $difference['accepted'], $difference['current'] ) as $part ) {
				printf( '<h3>%s</h3>', esc_html( $part['name'] ) );
				if ( $part['before'] !== $part['after'] ) {
					$table = wp_text_diff( $part['before'], $part['after'], $titles );
					echo wp_kses_post( '' === $table ? '<p>' . esc_html__( 'Only spaces and line breaks differ.', 'selu-bridge' ) . '</p>' : $table );
				}
			}
		}
	}
}
