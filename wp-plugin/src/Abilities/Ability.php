<?php

declare( strict_types=1 );

namespace SeluBridge\Abilities;

use Override;
use SeluBridge\Calls\Call;
use SeluBridge\Catalog\Tool;
use WP_Ability;
use WP_Error;

/**
 * An ability that leaves validation to the sidecar. Core's validator accepts some invalid input (any text passes as a
 * date) and refuses some valid input. It would also report a finished call as failed if the output does not match its
 * schema.
 */
final class Ability extends WP_Ability {
	/** Passed instead of the schemas, so that they are unpacked only when someone asks for them. */
	private ?Tool $tool = null;

	/**
	 * @param array<string, mixed> $args If they include `tool`, Registrar built them, and core's checks are skipped.
	 * @mago-ignore analysis:mixed-property-type-coercion
	 */
	public function __construct( string $name, array $args ) {
		if ( ! array_key_exists( 'tool', $args ) ) {
			parent::__construct( $name, $args );
			return;
		}
		$this->name = $name;
		[
			'tool'                => $this->tool,
			'label'               => $this->label,
			'description'         => $this->description,
			'category'            => $this->category,
			'permission_callback' => $this->permission_callback,
			'execute_callback'    => $this->execute_callback,
			'meta'                => $this->meta,
		] = $args;
	}

	/**
	 * @return array<string, mixed>
	 */
	#[Override]
	public function get_input_schema(): array {
		return $this->tool?->details()->input_schema ?? parent::get_input_schema();
	}

	/**
	 * @return array<string, mixed>
	 */
	#[Override]
	public function get_output_schema(): array {
		return $this->tool?->details()->output_schema ?? parent::get_output_schema();
	}

	/**
	 * @return true
	 */
	#[Override]
	public function validate_input( mixed $input = null ): bool {
		return true;
	}

	/**
	 * @return true
	 */
	#[Override]
	protected function validate_output( mixed $output ): bool {
		return true;
	}

	/**
	 * A refused call goes to run(), which records it and returns the reason. Core would log it as a programming error
	 * and hide the reason.
	 */
	#[Override]
	public function execute( mixed $input = null ): mixed {
		return true === self::is_permitted( $this->get_name() ) ? parent::execute( $input ) : self::run( $this->get_name(), $input );
	}

	/**
	 * The permission callback of all our abilities.
	 */
	public static function is_permitted( string $name ): bool|WP_Error {
		return Call::check_permission( CurrentRequest::caller(), $name );
	}

	/**
	 * The execute callback of all our abilities.
	 *
	 * @return array<array-key, mixed>|WP_Error
	 */
	public static function run( string $name, mixed $input ): array|WP_Error {
		return Call::run( CurrentRequest::caller(), $name, $input, CurrentRequest::body() );
	}
}
