<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Shared;

use JsonException;
use SeluBridge\Json;
use SeluBridge\Support\Readable;

/**
 * Shows the differing parts of two definitions side by side, each under a plain heading.
 */
final class DefinitionDiff {

	public static function render( string $accepted, string $current ): void {
		$before = self::parts( $accepted );
		$after  = self::parts( $current );
		$titles = [ 'title_left' => esc_html__( 'Accepted', 'selu-bridge' ), 'title_right' => esc_html__( 'Now', 'selu-bridge' ) ];
		foreach ( array_keys( $after + $before ) as $key ) {
			if ( ( $before[ $key ] ?? '' ) !== ( $after[ $key ] ?? '' ) ) {
				$table = wp_text_diff( $before[ $key ] ?? '', $after[ $key ] ?? '', $titles );
				printf( '<h3>%s</h3>', esc_html( self::name( $key ) ) );
				echo wp_kses_post( '' === $table ? '<p>' . esc_html__( 'Only spaces and line breaks differ.', 'selu-bridge' ) . '</p>' : $table );
			}
		}
	}

	/**
	 * @return array<string, string>
	 */
	private static function parts( string $definition ): array {
		try {
			// The sidecar adds a line break after each \n in a string, for line-based diffs. Remove it again.
			$values = (array) Json::decode( str_replace( "\\n\n", '\n', $definition ) );
		} catch ( JsonException ) {
			$values = [ 'definition' => $definition ];
		}
		/** @var array<string, string> */
		return array_map( Readable::lines( ... ), $values );
	}

	private static function name( string $key ): string {
		return match ( $key ) {
			'image_id'            => __( 'Its program, which is a new build', 'selu-bridge' ),
			'label'               => __( 'Name', 'selu-bridge' ),
			'description'         => __( 'Description', 'selu-bridge' ),
			'translations'        => __( 'Translations', 'selu-bridge' ),
			'settings'            => __( 'Settings', 'selu-bridge' ),
			'prompts'             => __( 'Instructions for agents', 'selu-bridge' ),
			'requests'            => __( 'What it asks to reach and use', 'selu-bridge' ),
			'credentials'         => __( 'Credentials', 'selu-bridge' ),
			'class'               => __( 'Kind of capability', 'selu-bridge' ),
			'shared'              => __( 'Whether users share one container', 'selu-bridge' ),
			'input_schema'        => __( 'What it takes', 'selu-bridge' ),
			'output_schema'       => __( 'What it returns', 'selu-bridge' ),
			'marks'               => __( 'Whether it reads, writes or deletes', 'selu-bridge' ),
			'deduplicate_seconds' => __( 'Repeat window', 'selu-bridge' ),
			'background'          => __( 'Whether it can run in the background', 'selu-bridge' ),
			default               => $key,
		};
	}
}
