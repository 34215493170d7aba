<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Capabilities;

use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Catalog\CapabilityDefinition;
use SeluBridge\Support\JsonSchema;

/**
 * The repeatable rows of a setting that is a list of objects. A read-only column is kept with its row, and not shown.
 */
final class SettingRows {
	/** Stands for a row's number in the template that the script copies. */
	private const NEW_ROW = '__row__';

	/**
	 * @param non-empty-array<array-key, SettingInput> $columns By name.
	 */
	private function __construct( private readonly string $field, private readonly string $label, private readonly array $columns ) {
	}

	/**
	 * Null if the setting is no such list, or has a column that only JSON can express.
	 */
	public static function of( CapabilityDefinition $definition, string $field, SettingInput $setting ): ?self {
		$item    = 'array' === ( $setting->rule['type'] ?? null ) ? JsonSchema::member( $setting->rule, 0 ) : [];
		$columns = [];
		foreach ( (array) ( $item['properties'] ?? [] ) as $name => $rule ) {
			$columns[ $name ] = new SettingInput( $definition, $name, (array) $rule );
		}
		return [] === $columns || [] !== array_filter( $columns, static fn ( SettingInput $column ): bool => ! $column->is_plain() ) ? null : new self( $field, $setting->label, $columns );
	}

	/**
	 * Leaves out blank values and blank rows.
	 *
	 * @param callable(int|string): (int|string) $key A column's key in each given row.
	 * @return list<array<array-key, mixed>>
	 */
	public function typed( mixed $given, callable $key ): array {
		$rows = [];
		foreach ( array_filter( (array) $given, is_array( ... ) ) as $cells ) {
			$row = [];
			foreach ( $this->columns as $name => $column ) {
				$row[ $name ] = $column->typed( $cells[ $key( $name ) ] ?? null );
			}
			$shown = array_filter( $row, fn ( mixed $value, int|string $name ): bool => null !== $value && [] !== $value && ! $this->is_hidden( $name ), ARRAY_FILTER_USE_BOTH );
			if ( [] !== $shown ) {
				$rows[] = array_filter( $row, static fn ( mixed $value ): bool => null !== $value );
			}
		}
		return $rows;
	}

	/**
	 * @param array<array-key, mixed> $rows
	 */
	public function render( array $rows, SettingErrors $errors ): void {
		printf( '<div class="selu-bridge-rows" data-rows="%d">', absint( count( $rows ) ) );
		// A browser would otherwise leave the setting out once its last row is removed.
		Fields::hidden( "{$this->field}[none]", '' );
		foreach ( array_values( $rows ) as $index => $row ) {
			$this->render_row( (string) $index, (array) $row, $errors->within( $index ) );
		}
		echo '<noscript>';
		$this->render_row( 'new', [], new SettingErrors() );
		echo '</noscript><template>';
		$this->render_row( self::NEW_ROW, [], new SettingErrors() );
		/* translators: %s: A setting's name. */
		$name = sprintf( __( 'Add a row to “%s”', 'selu-bridge' ), $this->label );
		printf( '</template><button type="button" class="button hide-if-no-js" data-add-row aria-label="%s">%s</button></div>', esc_textarea( $name ), esc_html__( 'Add a row', 'selu-bridge' ) );
	}

	/**
	 * @param array<array-key, mixed> $row
	 */
	private function render_row( string $index, array $row, SettingErrors $errors ): void {
		printf( '<fieldset class="selu-bridge-row"><legend class="screen-reader-text">%s</legend>', esc_textarea( $this->label ) );
		foreach ( $this->columns as $name => $column ) {
			$field = "{$this->field}[{$index}][" . SettingInput::key( $name ) . ']';
			$id    = "{$this->field}-{$index}-" . SettingInput::key( $name );
			if ( $this->is_hidden( $name ) ) {
				$column->render( $row[ $name ] ?? null, [ 'name' => $field, 'hidden' => '' ] );
				continue;
			}
			printf( '<div class="selu-bridge-cell"><label for="%s">%s</label>', esc_attr( $id ), esc_textarea( $column->label ) );
			$column->render( $row[ $name ] ?? null, [ 'name' => $field, 'id' => $id ] + $errors->within( $name )->attributes( $id ) );
			$errors->within( $name )->render( $id );
			echo '</div>';
		}
		printf( '<button type="button" class="button-link button-link-delete hide-if-no-js" data-remove-row>%s</button>', esc_html__( 'Remove', 'selu-bridge' ) );
		$errors->render( "{$this->field}-{$index}" );
		echo '</fieldset>';
	}

	private function is_hidden( int|string $name ): bool {
		return true === ( $this->columns[ $name ]->rule['readOnly'] ?? false );
	}
}
