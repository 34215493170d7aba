<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Shared;

use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Support\AdminPage;

/**
 * Shows the next setup step on a screen that needs capabilities, while there are none.
 */
final class EmptyCatalog {
	/**
	 * Says how to get capabilities, if there are none.
	 *
	 * @return bool Whether it has printed anything.
	 */
	public static function explain(): bool {
		if ( ! Connection::current()->is_set() ) {
			Notice::next_step( __( 'There is nothing here until a sidecar is connected. It runs the tools.', 'selu-bridge' ), AdminPage::Settings->url(), __( 'Connect the sidecar', 'selu-bridge' ) );
		} elseif ( [] === Catalog::current()->stored ) {
			Notice::next_step( __( 'Not synced yet. Sync to fetch the sidecar’s tools.', 'selu-bridge' ), AdminPage::Overview->url(), __( 'Overview', 'selu-bridge' ) );
		} elseif ( [] === Catalog::current()->capabilities ) {
			Notice::next_step( __( 'The sidecar has no capabilities yet.', 'selu-bridge' ), AdminPage::Packages->url(), __( 'Add a capability', 'selu-bridge' ) );
		} else {
			return false;
		}
		return true;
	}
}
