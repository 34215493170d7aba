<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Ui;

/**
 * Prints the rows of a settings form, in core's markup.
 */
final class Fields {
	/**
	 * @param array<string, string> $attributes Of the input; at least its name.
	 */
	public static function input( string $label, string $help, array $attributes ): void {
		$id = self::open_row( $label );
		printf( '<input id="%1$s" aria-describedby="%1$s-help"', esc_attr( $id ) );
		self::attributes( $attributes + [ 'type' => 'text', 'class' => 'regular-text' ] );
		echo '>';
		self::close_row( $id, $help );
	}

	/**
	 * @param array{minimum?: int, maximum?: int, ...} $schema
	 */
	public static function number( string $label, string $help, string $name, string $value, array $schema ): void {
		$range = [ 'min' => (string) ( $schema['minimum'] ?? '' ), 'max' => (string) ( $schema['maximum'] ?? '' ) ];
		self::input( $label, $help, [ 'type' => 'number', 'class' => 'selu-bridge-number', 'name' => $name, 'value' => $value ] + $range );
	}

	/**
	 * @param array<array-key, string> $options Labels by value.
	 */
	public static function select( string $label, string $help, string $name, array $options, string $chosen ): void {
		$id = self::open_row( $label );
		printf( '<select id="%1$s" aria-describedby="%1$s-help" name="%2$s">', esc_attr( $id ), esc_textarea( $name ) );
		self::options( $options + [ $chosen => $chosen ], $chosen );
		echo '</select>';
		self::close_row( $id, $help );
	}

	public static function lines( string $label, string $help, string $name, string $text ): void {
		$id = self::open_row( $label );
		printf( '<textarea id="%1$s" aria-describedby="%1$s-help" name="%2$s" rows="3" class="regular-text code">%3$s</textarea>', esc_attr( $id ), esc_attr( $name ), esc_textarea( $text ) );
		self::close_row( $id, $help );
	}

	/**
	 * A row of radio buttons, or of boxes if the name ends in [].
	 *
	 * @param array<array-key, string> $options Labels by value.
	 * @param list<string>             $chosen
	 */
	public static function choices( string $label, string $help, string $name, array $options, array $chosen ): void {
		$id = wp_unique_id( 'selu-bridge-field-' );
		printf( '<tr><th scope="row">%1$s</th><td><fieldset aria-describedby="%2$s-help"><legend class="screen-reader-text">%1$s</legend>', esc_textarea( $label ), esc_attr( $id ) );
		foreach ( $options as $value => $text ) {
			echo '<label><input';
			self::attributes( [ 'type' => str_ends_with( $name, '[]' ) ? 'checkbox' : 'radio', 'name' => $name, 'value' => (string) $value ] );
			printf( '%s> %s</label><br>', esc_attr( in_array( (string) $value, $chosen, true ) ? ' checked' : '' ), esc_textarea( $text ) );
		}
		echo '</fieldset>';
		self::close_row( $id, $help );
	}

	/**
	 * @param array<array-key, string> $options Labels by value.
	 */
	public static function options( array $options, string $chosen ): void {
		foreach ( $options as $value => $text ) {
			printf( '<option value="%s"%s>%s</option>', esc_textarea( (string) $value ), esc_attr( (string) $value === $chosen ? ' selected' : '' ), esc_textarea( $text ) );
		}
	}

	/**
	 * @return array<array-key, string> Their names, by role.
	 */
	public static function roles(): array {
		return array_map( translate_user_role( ... ), wp_roles()->get_names() );
	}

	public static function link( string $url, string $text ): string {
		return sprintf( '<a href="%s">%s</a>', esc_url( $url ), esc_textarea( $text ) );
	}

	public static function hidden( string $name, string $value ): void {
		printf( '<input type="hidden" name="%s" value="%s">', esc_textarea( $name ), esc_textarea( $value ) );
	}

	/**
	 * @param array<string, string> $attributes
	 */
	public static function attributes( array $attributes ): void {
		foreach ( $attributes as $name => $value ) {
			printf( ' %s="%s"', esc_attr( $name ), esc_textarea( $value ) );
		}
	}

	public static function submit( string $text, string $classes = 'button' ): void {
		printf( '<p><button class="%s">%s</button></p>', esc_attr( $classes ), esc_html( $text ) );
	}

	public static function open_row( string $label ): string {
		$id = wp_unique_id( 'selu-bridge-field-' );
		printf( '<tr><th scope="row"><label for="%s">%s</label></th><td>', esc_attr( $id ), esc_textarea( $label ) );
		return $id;
	}

	public static function close_row( string $id, string $help ): void {
		printf( '<p class="description" id="%s-help">%s</p></td></tr>', esc_attr( $id ), esc_textarea( $help ) );
	}
}
