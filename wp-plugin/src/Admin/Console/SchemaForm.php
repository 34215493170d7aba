<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Console;

use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Calls\TypedArguments;

/**
 * A form for a tool's arguments: a field for each parameter, or one for all of them as JSON.
 */
final class SchemaForm {

	/** @var array<array-key, Parameter> By name. */
	private array $parameters = [];

	/**
	 * @param array<string, mixed> $schema
	 */
	public function __construct( array $schema, private readonly bool $is_raw ) {
		$required = array_map( strval( ... ), array_filter( (array) ( $schema['required'] ?? [] ), is_scalar( ... ) ) );
		foreach ( (array) $schema['properties'] as $name => $rules ) {
			// Named by position, because PHP alters dots, spaces and brackets in a field's name.
			$field                     = 'argument_' . count( $this->parameters );
			$this->parameters[ $name ] = new Parameter( $field, (string) $name, (array) $rules, in_array( (string) $name, $required, true ) );
		}
	}

	public function render( Form $typed ): void {
		echo '<table class="form-table" role="presentation">';
		if ( $this->is_raw ) {
			/* translators: %s: Names of parameters. */
			$help = sprintf( __( 'One JSON object. Its parameters: %s', 'selu-bridge' ), [] === $this->parameters ? '–' : implode( ', ', array_keys( $this->parameters ) ) );
			Fields::lines( __( 'Arguments', 'selu-bridge' ), $help, 'json', $typed->has( 'json' ) ? $typed->text( 'json' ) : '{}' );
		}
		foreach ( $this->is_raw ? [] : $this->parameters as $parameter ) {
			$parameter->render( $typed );
		}
		echo '</table>';
	}

	public function read( Form $form ): mixed {
		if ( $this->is_raw ) {
			return TypedArguments::read( $form->text( 'json' ) );
		}
		$arguments = [];
		foreach ( $this->parameters as $name => $parameter ) {
			foreach ( $parameter->read( $form ) as $value ) {
				$arguments[ $name ] = $value;
			}
		}
		return $arguments;
	}
}
