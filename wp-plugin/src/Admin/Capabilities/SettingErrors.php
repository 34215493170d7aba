<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Capabilities;

use SeluBridge\Configuration\SettingsChange;

/**
 * The errors of a refused settings form, or of one part of it, for showing each beside its field.
 *
 * @phpstan-import-type FieldError from SettingsChange
 */
final class SettingErrors {
	/**
	 * @param list<FieldError> $errors Each one's `field` starts below this part.
	 */
	public function __construct( private readonly array $errors = [] ) {
	}

	/**
	 * Those of one setting, row or column.
	 */
	public function within( int|string $key ): self {
		$inside = array_filter( $this->errors, static fn ( array $error ): bool => (string) $key === (string) ( $error['field'][0] ?? '' ) );
		return new self( array_values( array_map( static fn ( array $error ): array => [ 'field' => array_slice( $error['field'], 1 ), 'message' => $error['message'] ], $inside ) ) );
	}

	/**
	 * @return array<string, string> For the control with this id.
	 */
	public function attributes( string $id ): array {
		return '' === $this->own() ? [] : [ 'aria-invalid' => 'true', 'aria-describedby' => "{$id}-error" ];
	}

	public function render( string $id ): void {
		if ( '' !== $this->own() ) {
			printf( '<p class="selu-bridge-field-error" id="%s-error">%s</p>', esc_attr( $id ), esc_textarea( $this->own() ) );
		}
	}

	private function own(): string {
		return implode( ' ', array_column( array_filter( $this->errors, static fn ( array $error ): bool => [] === $error['field'] ), 'message' ) );
	}
}
