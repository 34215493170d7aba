<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Shared;

use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Configuration\Sync;
use SeluBridge\Sidecar\Connection;

/**
 * The Sync button, on each screen that shows the catalog. Its task is `sync`.
 */
final class SyncButton {

	public static function button(): void {
		$synced_at = Catalog::current()->stored['synced_at'] ?? null;
		$status    = null === $synced_at
			? __( 'Not synced yet. Sync to fetch the sidecar’s tools.', 'selu-bridge' )
			/* translators: %s: A span of time, such as "2 minutes". */
			: sprintf( __( 'Last synced with the sidecar %s ago.', 'selu-bridge' ), human_time_diff( $synced_at ) );
		Form::open( 'sync' );
		printf( '<p class="selu-bridge-sync"><button class="button">%s</button> <span>%s</span></p></form>', esc_html__( 'Sync', 'selu-bridge' ), esc_html( $status ) );
	}

	public static function perform(): void {
		Notice::store( 'success', self::summary( Sync::from( Connection::current() ) ) );
	}

	public static function summary( Catalog $catalog ): string {
		$count = count( $catalog->tools );
		/* translators: %s: A number of tools. */
		return sprintf( _n( 'The sidecar offers %s tool.', 'The sidecar offers %s tools.', $count, 'selu-bridge' ), number_format_i18n( $count ) );
	}
}
