<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Capabilities;

use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Catalog\CapabilityDefinition;
use SeluBridge\Configuration\CapabilitySettings;
use SeluBridge\Support\JsonSchema;
use SeluBridge\Support\PastedText;

/**
 * The control for one setting, or for one column of a setting's rows: a choice, a group of boxes, or text.
 */
final class SettingInput {
	private const LONGEST_LINE = 45;

	public readonly string $label;

	/**
	 * @param array<array-key, mixed> $rule
	 */
	public function __construct( private readonly CapabilityDefinition $definition, int|string $name, public readonly array $rule ) {
		$this->label = $definition->text( (string) ( $rule['title'] ?? $name ) );
	}

	/**
	 * PHP would alter dots, spaces and brackets in a field's name.
	 */
	public static function key( int|string $name ): string {
		return 'setting_' . bin2hex( (string) $name );
	}

	/**
	 * Whether it is a list of fixed texts.
	 */
	public function has_boxes(): bool {
		$item = JsonSchema::member( $this->rule, 0 );
		return 'array' === ( $this->rule['type'] ?? null ) && 'string' === ( $item['type'] ?? null ) && array_key_exists( 'enum', $item );
	}

	/**
	 * Whether its value can be entered without JSON.
	 */
	public function is_plain(): bool {
		return $this->has_boxes() || in_array( $this->rule['type'] ?? null, [ 'string', 'integer', 'number', 'boolean' ], true );
	}

	/**
	 * @return array<array-key, string> Labels by value. Empty unless there is a fixed choice.
	 */
	public function options(): array {
		if ( 'boolean' === ( $this->rule['type'] ?? null ) ) {
			return [ 'true' => __( 'Yes', 'selu-bridge' ), 'false' => __( 'No', 'selu-bridge' ) ];
		}
		$texts = array_map( CapabilitySettings::as_text( ... ), (array) ( ( $this->has_boxes() ? JsonSchema::member( $this->rule, 0 ) : $this->rule )['enum'] ?? [] ) );
		return array_combine( $texts, array_map( $this->definition->text( ... ), $texts ) );
	}

	/**
	 * A posted or stored value with the type that its schema wants, or null if it is blank. Text that does not fit
	 * stays as it is, and is refused later.
	 */
	public function typed( mixed $given ): mixed {
		if ( $this->has_boxes() ) {
			return array_values( array_intersect( array_map( strval( ... ), array_keys( $this->options() ) ), array_filter( (array) $given, is_string( ... ) ) ) );
		}
		$text = is_scalar( $given ) ? PastedText::trim( wp_check_invalid_utf8( CapabilitySettings::as_text( $given ), true ) ) : '';
		return match ( true ) {
			'' === $text                                                                       => null,
			'string' !== ( $this->rule['type'] ?? null ) && is_scalar( json_decode( $text ) ) => json_decode( $text ),
			default                                                                            => $text,
		};
	}

	/**
	 * @param array<string, string> $attributes At least its name.
	 */
	public function render( mixed $value, array $attributes ): void {
		$text = is_scalar( $value ) ? CapabilitySettings::as_text( $value ) : '';
		if ( $this->has_boxes() ) {
			$this->render_boxes( (array) $value, $attributes );
		} elseif ( [] !== $this->options() ) {
			echo '<select';
			Fields::attributes( $attributes );
			echo '>';
			Fields::options( $this->options() + [ $text => $text ], $text );
			echo '</select>';
		} elseif ( str_contains( $text, "\n" ) || strlen( $text ) > self::LONGEST_LINE ) {
			echo '<textarea';
			Fields::attributes( $attributes + [ 'rows' => '3', 'class' => 'regular-text' ] );
			printf( '>%s</textarea>', esc_textarea( $text ) );
		} else {
			echo '<input';
			Fields::attributes( $attributes + [ 'type' => 'text', 'class' => 'regular-text', 'value' => $text ] );
			echo '>';
		}
	}

	/**
	 * @param array<array-key, mixed> $chosen
	 * @param array<string, string>   $attributes
	 */
	private function render_boxes( array $chosen, array $attributes ): void {
		echo '<div';
		Fields::attributes( [ 'class' => 'selu-bridge-boxes', 'role' => 'group', 'aria-label' => $this->label ] + array_intersect_key( $attributes, [ 'aria-describedby' => true ] ) );
		echo '>';
		// A browser leaves out a group if none of its boxes is ticked.
		Fields::hidden( "{$attributes['name']}[]", '' );
		foreach ( $this->options() as $option => $label ) {
			echo '<label><input';
			Fields::attributes( [ 'type' => 'checkbox', 'name' => "{$attributes['name']}[]", 'value' => (string) $option ] + ( in_array( (string) $option, $chosen, true ) ? [ 'checked' => '' ] : [] ) );
			printf( '> %s</label>', esc_textarea( $label ) );
		}
		echo '</div>';
	}
}
