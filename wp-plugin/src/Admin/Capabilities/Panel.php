<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Capabilities;

use SeluBridge\Admin\Shared\CapabilitySnapshot;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Catalog\Capability;
use SeluBridge\Support\Failure;

/**
 * One tab of a capability's page.
 */
abstract class Panel {
	public function __construct( protected readonly Capability $capability ) {
	}

	abstract public function title(): string;

	/**
	 * @param Form|null $refused A form to show again.
	 * @throws Failure To show this message in place of the rest.
	 */
	abstract public function render( ?Form $refused ): void;

	/**
	 * What the form with this task is based on.
	 *
	 * @param Form|null $sent Null while the form is being printed.
	 */
	public function snapshot( string $task, ?Form $sent = null ): Snapshot {
		return CapabilitySnapshot::of( $this->capability );
	}

	/**
	 * Stores what the form changes in WordPress. Nobody else can save meanwhile, so it must not wait for the sidecar.
	 */
	public function save( Form $form ): void {
	}

	/**
	 * Does the rest, after save().
	 *
	 * @return string|null The success message, unless it has stored a Notice itself.
	 */
	public function perform( Form $form ): ?string {
		return __( 'Saved.', 'selu-bridge' );
	}

	/**
	 * Opens a form that is refused if its snapshot changes before it is sent.
	 *
	 * @param array<string, string> $hidden
	 * @param array<string, string> $attributes
	 */
	final protected function open( string $task, array $hidden = [], array $attributes = [] ): void {
		Form::open( $task, $hidden, $attributes, $this->snapshot( $task ) );
	}

	final protected function button( string $task, string $text, string $classes = 'button' ): void {
		$this->open( $task );
		Form::close( $text, $classes );
	}
}
