<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Console;

use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Calls\TypedArguments;
use SeluBridge\Files\FileStore;
use SeluBridge\Json;
use SeluBridge\Support\JsonSchema;
use SeluBridge\Support\Readable;

/**
 * Renders one parameter of a tool as the form field that suits its schema, and reads it back.
 */
final class Parameter {

	private const LONGEST_LINE = 200;
	private const SCALARS      = [ 'string', 'integer', 'number' ];

	private readonly string $label;
	/** @var array<array-key, mixed> */
	private readonly array $item;

	/**
	 * @param array<array-key, mixed> $schema
	 */
	public function __construct( private readonly string $field, private readonly string $name, private readonly array $schema, private readonly bool $is_required ) {
		$this->label = is_string( $schema['title'] ?? null ) ? $schema['title'] : Readable::key( $name );
		$this->item  = 'array' === self::type( $schema ) ? JsonSchema::member( $schema, 0 ) : [];
	}

	public function render( Form $typed ): void {
		/* translators: %s: A field's label. */
		$label = $this->is_required ? $this->label : sprintf( __( '%s (optional)', 'selu-bridge' ), $this->label );
		$help  = is_string( $this->schema['description'] ?? null ) ? $this->schema['description'] : '';
		$text  = $typed->text( $this->field );
		match ( $this->kind() ) {
			'choice'  => Fields::select( $label, $help, $this->field, [ '' => '–' ] + self::choices( $this->schema ), $text ),
			'choices' => Fields::choices( $label, $help, "{$this->field}[]", self::choices( $this->item ), array_values( $typed->texts( $this->field ) ) ),
			'files'   => Fields::input( $label, $help, [ 'type' => 'file', 'name' => "{$this->field}[]" ] + ( 1 === ( $this->schema['maxItems'] ?? null ) ? [] : [ 'multiple' => '' ] ) ),
			'line'    => Fields::input( $label, $help, [ 'name' => $this->field, 'value' => $text, 'type' => 'date' === ( $this->schema['format'] ?? null ) ? 'date' : 'text' ] ),
			'text'    => Fields::lines( $label, $help, $this->field, $text ),
			'list'    => Fields::lines( $label, "{$help} " . __( 'One on each line.', 'selu-bridge' ), $this->field, $text ),
			default   => Fields::lines( $label, "{$help} " . __( 'As JSON.', 'selu-bridge' ), $this->field, $text ),
		};
	}

	/**
	 * @return list<mixed> Its value, or nothing if the field was left blank.
	 */
	public function read( Form $form ): array {
		$text   = $form->text( $this->field );
		$decode = fn ( string $json ): mixed => TypedArguments::decoded( $this->label, $json );
		$items  = match ( $this->kind() ) {
			'choices' => array_map( $decode, $form->texts( $this->field ) ),
			'files'   => array_map( static fn ( array $file ): array => [ 'artifact_id' => ( new FileStore( wp_get_current_user() ) )->put( $file['path'], $file['name'], $file['type'] )['artifact_id'] ], $form->files( $this->field ) ),
			'list'    => array_map( fn ( string $line ): mixed => self::scalar( $this->item, $line ), array_diff( array_map( trim( ... ), explode( "\n", $text ) ), [ '' ] ) ),
			default   => null,
		};
		return match ( true ) {
			null !== $items                                     => [] === $items && ! $this->is_required ? [] : [ array_values( $items ) ],
			'' === $text                                        => [],
			in_array( $this->kind(), [ 'line', 'text' ], true ) => [ self::scalar( $this->schema, $text ) ],
			default                                             => [ $decode( $text ) ],
		};
	}

	private function kind(): string {
		$type    = self::type( $this->schema );
		$is_long = ! array_key_exists( 'format', $this->schema ) && ! array_key_exists( 'pattern', $this->schema ) && (int) ( $this->schema['maxLength'] ?? PHP_INT_MAX ) > self::LONGEST_LINE;
		return match ( true ) {
			[] !== self::choices( $this->schema )                      => 'choice',
			[] !== self::choices( $this->item )                        => 'choices',
			'attachments' === $this->name && 'object' === self::type( $this->item ) => 'files',
			in_array( self::type( $this->item ), self::SCALARS, true ) => 'list',
			'string' === $type && $is_long                             => 'text',
			in_array( $type, self::SCALARS, true )                     => 'line',
			default                                                    => 'json',
		};
	}

	/**
	 * @param array<array-key, mixed> $schema
	 */
	private static function type( array $schema ): mixed {
		$types = array_filter( JsonSchema::types( $schema ), static fn ( mixed $type ): bool => 'null' !== $type );
		return 1 === count( $types ) ? reset( $types ) : null;
	}

	/**
	 * @param array<array-key, mixed> $schema
	 * @return array<array-key, string> Labels by JSON.
	 */
	private static function choices( array $schema ): array {
		$values = (array) ( $schema['enum'] ?? [] );
		return 'boolean' === self::type( $schema )
			? [ 'true' => __( 'Yes', 'selu-bridge' ), 'false' => __( 'No', 'selu-bridge' ) ]
			: array_combine( array_map( Json::encode( ... ), $values ), array_map( Readable::value( ... ), $values ) );
	}

	/**
	 * Converts text to a number where the schema wants one. Other text is passed on, and the sidecar refuses it.
	 *
	 * @param array<array-key, mixed> $schema
	 */
	private static function scalar( array $schema, string $text ): mixed {
		return 'string' !== self::type( $schema ) && 1 === preg_match( '/^\s*-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?\s*$/i', $text ) ? Json::decode( $text ) : $text;
	}
}
