<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Capabilities;

use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Catalog\CapabilityDefinition;
use SeluBridge\Json;
use SeluBridge\Support\Readable;

/**
 * One setting on its form. Its value is always text, which for boxes and rows is JSON.
 */
final class SettingField {
	public readonly string $key;
	public readonly SettingInput $input;

	private readonly ?SettingRows $rows;

	public function __construct( private readonly CapabilityDefinition $definition, private readonly int|string $name ) {
		$this->key   = SettingInput::key( $name );
		$this->input = new SettingInput( $definition, $name, $definition->settings[ $name ] );
		$this->rows  = SettingRows::of( $definition, $this->key, $this->input );
	}

	/**
	 * The stored text, written as posted() would write it if nothing were edited.
	 */
	public function shown( string $stored ): string {
		return $this->is_list() ? $this->as_json( json_decode( $stored, true ), static fn ( int|string $name ): int|string => $name ) : $stored;
	}

	public function posted( Form $form ): string {
		$given = $form->fields[ $this->key ] ?? null;
		return is_array( $given ) && $this->is_list() ? $this->as_json( $given, SettingInput::key( ... ) ) : $form->text( $this->key );
	}

	public function in_words( string $text ): string {
		return $this->is_list() ? Readable::lines( json_decode( $text, true ) ) : $this->input->options()[ $text ] ?? $text;
	}

	public function render( string $text, SettingErrors $all ): void {
		$errors = $all->within( $this->name );
		$id     = Fields::open_row( $this->input->label );
		$value  = $this->is_list() ? (array) json_decode( $text, true ) : $text;
		if ( null === $this->rows ) {
			$this->input->render( $value, $errors->attributes( $id ) + [ 'name' => $this->key, 'id' => $id, 'aria-describedby' => "{$id}-help" ] );
		} else {
			$this->rows->render( (array) $value, $errors );
		}
		$errors->render( $id );
		Fields::close_row( $id, $this->definition->text( (string) ( $this->input->rule['description'] ?? '' ) ) );
	}

	private function is_list(): bool {
		return null !== $this->rows || $this->input->has_boxes();
	}

	/**
	 * @param callable(int|string): (int|string) $key
	 */
	private function as_json( mixed $given, callable $key ): string {
		return Json::encode( $this->rows?->typed( $given, $key ) ?? $this->input->typed( $given ) );
	}
}
