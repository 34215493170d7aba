<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use JsonException;
use SeluBridge\Json;
use SeluBridge\Support\Readable;

/**
 * Splits the pinned text of a definition into parts with plain names, and finds those that differ.
 */
final class DefinitionParts {
	private const IMAGE = 'image_id';

	/**
	 * @return list<array{name: string, before: string, after: string}> An image has no text, as its id tells nobody anything.
	 */
	public static function changed( string $accepted, string $current ): array {
		$before  = self::parts( $accepted );
		$after   = self::parts( $current );
		$changed = [];
		foreach ( array_keys( $after + $before ) as $key ) {
			$texts = [ 'before' => $before[ $key ] ?? '', 'after' => $after[ $key ] ?? '' ];
			if ( $texts['before'] !== $texts['after'] ) {
				$changed[] = [ 'name' => self::name( $key ) ] + ( self::IMAGE === $key ? [ 'before' => '', 'after' => '' ] : $texts );
			}
		}
		return $changed;
	}

	/**
	 * @return array<string, string>
	 */
	private static function parts( string $definition ): array {
		try {
			// The sidecar adds a line break after each \n in a string, for line-based diffs. Remove it again.
			$values = (array) Json::decode( str_replace( "\\n\n", '\n', $definition ) );
		} catch ( JsonException ) {
			$values = '' === $definition ? [] : [ 'definition' => $definition ];
		}
		/** @var array<string, string> */
		return array_map( Readable::lines( ... ), $values );
	}

	private static function name( string $key ): string {
		return match ( $key ) {
			self::IMAGE           => __( 'Its program, which is a new build', 'selu-bridge' ),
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
			'activity'            => __( 'What the assistant says while it runs', 'selu-bridge' ),
			default               => $key,
		};
	}
}
