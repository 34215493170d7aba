<?php

declare( strict_types=1 );

namespace SeluBridge\Catalog;

use SeluBridge\Json;
use SeluBridge\Json\Literal;
use SeluBridge\Support\Failure;
use SeluBridge\Support\JsonSchema;

/**
 * A view's filter, column or form field. It converts typed text to what the tool's parameter of that name takes.
 *
 * @phpstan-import-type StoredField from View
 */
final class ViewField {
	private function __construct( private readonly Tool $tool, public readonly string $name, public readonly string $label, public readonly string $type ) {
	}

	/**
	 * @param list<StoredField> $stored
	 * @return list<self>
	 */
	public static function all( Tool $tool, array $stored ): array {
		return array_map( static fn ( array $field ): self => new self( $tool, $field['name'], $tool->capability->definition->text( $field['label'] ), $field['type'] ), $stored );
	}

	/**
	 * A JSON value as a form has it, or null for a list or an object.
	 */
	public static function as_text( mixed $value ): ?string {
		return match ( true ) {
			is_bool( $value )                                => $value ? '1' : '0',
			is_string( $value ), null === $value             => (string) $value,
			is_numeric( $value ), $value instanceof Literal => Json::encode( $value ),
			default                                          => null,
		};
	}

	/**
	 * @param list<self>               $fields
	 * @param array<array-key, string> $texts  By name. Blank ones are left out.
	 * @return array<string, mixed>
	 * @throws Failure If one that is required is blank, or one is no number.
	 */
	public static function arguments( array $fields, array $texts ): array {
		$arguments = [];
		foreach ( $fields as $field ) {
			$text = $texts[ $field->name ] ?? '';
			if ( '' !== trim( $text ) ) {
				$arguments[ $field->name ] = $field->value( $text );
			} elseif ( $field->is_required() ) {
				/* translators: %s: A field's label. */
				$arguments[ $field->name ] = $field->is_checkbox() ? false : throw Failure::invalid( sprintf( __( 'Fill in “%s”.', 'selu-bridge' ), $field->label ) );
			}
		}
		return $arguments;
	}

	public function is_required(): bool {
		return in_array( $this->name, (array) ( $this->tool->details()->input_schema['required'] ?? [] ), true );
	}

	public function is_checkbox(): bool {
		return [ 'boolean' ] === $this->types();
	}

	public function is_number(): bool {
		return [] !== $this->types() && [] === array_diff( $this->types(), [ 'integer', 'number' ] );
	}

	/**
	 * @return array<array-key, string> The labels of its enum, by value.
	 */
	public function options(): array {
		$texts = array_map( strval( ... ), array_keys( $this->enum() ) );
		return array_combine( $texts, array_map( $this->tool->capability->definition->text( ... ), $texts ) );
	}

	private function value( string $text ): mixed {
		$number = (string) preg_replace( '/^(-?)0+(?=\d)/', '$1', trim( $text ) );
		return $this->enum()[ $text ] ?? match ( true ) {
			$this->is_checkbox()                                        => '1' === $text,
			! $this->is_number()                                        => $text,
			1 === preg_match( '/^-?\d+(\.\d+)?(e[+-]?\d+)?$/iD', $number ) => Json::decode( $number ),
			/* translators: %s: A field's label. */
			default                                                     => throw Failure::invalid( sprintf( __( '“%s” must be a number, such as 12 or 1.5.', 'selu-bridge' ), $this->label ) ),
		};
	}

	/**
	 * @return array<array-key, mixed> Its values, by their text.
	 */
	private function enum(): array {
		$values = [];
		foreach ( (array) ( $this->schema()['enum'] ?? [] ) as $value ) {
			$values[ (string) self::as_text( $value ) ] = $value;
		}
		return array_diff_key( $values, [ '' => true ] );
	}

	/**
	 * @return list<string>
	 */
	private function types(): array {
		return array_values( array_diff( array_filter( JsonSchema::types( $this->schema() ), is_string( ... ) ), [ 'null' ] ) );
	}

	/**
	 * @return array<array-key, mixed>
	 */
	private function schema(): array {
		return JsonSchema::member( $this->tool->details()->input_schema, $this->name );
	}
}
