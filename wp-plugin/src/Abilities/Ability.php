<?php

declare( strict_types=1 );

namespace SeluBridge\Abilities;

use Override;
use SeluBridge\Calls\Call;
use SeluBridge\Catalog\Tool;
use WP_Ability;

/**
 * Leaves validation to the sidecar. Core's validator lets invalid input through (any text is a
 * date), refuses some valid input, and would report finished work as failed over its output.
 */
final class Ability extends WP_Ability {
	/** Given in place of the schemas, which are then unpacked only if they are asked for. */
	private ?Tool $tool = null;

	/**
	 * @param array<string, mixed> $args With `tool` they are our own, so core need not check them.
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
		return $this->tool?->details()['input_schema'] ?? parent::get_input_schema();
	}

	/**
	 * @return array<string, mixed>
	 */
	#[Override]
	public function get_output_schema(): array {
		return $this->tool?->details()['output_schema'] ?? parent::get_output_schema();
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
	 * Core would log a refusal as a programming error, hide its reason, and keep it out of the ledger.
	 */
	#[Override]
	public function execute( mixed $input = null ): mixed {
		return true === Call::permit( $this->get_name() ) ? parent::execute( $input ) : Call::run( $this->get_name(), $input );
	}
}
