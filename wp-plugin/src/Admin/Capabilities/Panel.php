<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Capabilities;

use SeluBridge\Admin\Ui\Form;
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
	 * @return string The success message.
	 */
	abstract public function perform( Form $form ): string;

	/**
	 * Opens a form that is refused if the capability changes before it is sent.
	 *
	 * @param array<string, string> $hidden
	 * @param array<string, string> $attributes
	 */
	final protected function open( string $task, array $hidden = [], array $attributes = [] ): void {
		Form::open( $task, [ 'shown' => $this->capability->fingerprint() ] + $hidden, $attributes );
	}

	final protected function button( string $task, string $text, string $classes = 'button' ): void {
		$this->open( $task );
		Form::close( $text, $classes );
	}
}
