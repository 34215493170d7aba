<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Catalog\Capability;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Sidecar\Management;
use SeluBridge\Support\Failure;

/**
 * Replaces a capability's data for this site. No earlier answer is given as a repeat afterwards.
 */
final class DataChange {

	/**
	 * @throws Failure If the file was refused. The data is unchanged then.
	 */
	public static function restore( Capability $capability, string $file ): void {
		Management::restore( $capability, $file );
		Ledger::end_repeat_windows( $capability->definition->installation );
	}

	public static function delete( Capability $capability ): void {
		Management::delete_data( $capability );
		Ledger::end_repeat_windows( $capability->definition->installation );
	}
}
