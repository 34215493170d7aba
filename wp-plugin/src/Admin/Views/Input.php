<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Views;

use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Catalog\ViewField;

/**
 * Prints a filter or a form field, with its label.
 */
final class Input {
	public static function filter( ViewField $field, string $text, ?Result $result ): void {
		self::render( $field, $text, $result, [ 'name' => "filter[{$field->name}]" ], __( 'All', 'selu-bridge' ) );
	}

	public static function field( ViewField $field, string $text, ?Result $result ): void {
		$name = "field[{$field->name}]";
		if ( $field->is_checkbox() ) {
			// A browser leaves out a box that is not ticked.
			Fields::hidden( $name, '0' );
		}
		self::render( $field, $text, $result, [ 'name' => $name, 'autocomplete' => 'off' ] + ( $field->is_required() && ! $field->is_checkbox() ? [ 'required' => '' ] : [] ), '–' );
	}

	/**
	 * @param array<string, string> $attributes
	 * @param string                $blank      The label of a select's empty option.
	 */
	private static function render( ViewField $field, string $text, ?Result $result, array $attributes, string $blank ): void {
		if ( $field->is_checkbox() ) {
			echo '<p class="selu-bridge-input is-box"><label><input';
			Fields::attributes( $attributes + [ 'type' => 'checkbox', 'value' => '1' ] + ( '1' === $text ? [ 'checked' => '' ] : [] ) );
			printf( '> %s</label></p>', esc_textarea( $field->label ) );
			return;
		}
		$attributes += [ 'id' => wp_unique_id( 'selu-bridge-field-' ) ];
		$options     = $result?->choices[ $field->name ] ?? $field->options();
		printf( '<p class="selu-bridge-input"><label for="%s">%s</label>', esc_attr( $attributes['id'] ), esc_textarea( $field->label ) );
		if ( [] !== $options ) {
			echo '<select';
			Fields::attributes( $attributes );
			echo '>';
			Fields::options( array_replace( [ '' => $blank ], $options ) + [ $text => $text ], $text );
			echo '</select>';
		} elseif ( 'long_text' === $field->type ) {
			echo '<textarea rows="3"';
			Fields::attributes( $attributes );
			printf( ">\n%s</textarea>", esc_textarea( $text ) );
		} else {
			echo '<input';
			Fields::attributes( $attributes + [ 'type' => 'phone' === $field->type ? 'tel' : $field->type, 'value' => $text ] );
			echo '>';
		}
		echo '</p>';
	}
}
