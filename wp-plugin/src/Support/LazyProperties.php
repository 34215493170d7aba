<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

use Closure;

/**
 * Lets a property get its value when it is first read.
 *
 * @mago-ignore analysis:string-member-selector(2)
 */
trait LazyProperties {
	/** @var array<string, Closure(): mixed> */
	private array $builders = [];

	public function __get( string $name ): mixed {
		return $this->{$name} = $this->builders[ $name ]();
	}

	public function __isset( string $name ): bool {
		return array_key_exists( $name, $this->builders );
	}

	/**
	 * @param Closure(): mixed $build
	 */
	private function build_later( string $name, Closure $build ): void {
		// PHP calls __get() for a declared property only once that has been unset.
		unset( $this->{$name} );
		$this->builders[ $name ] = $build;
	}
}
