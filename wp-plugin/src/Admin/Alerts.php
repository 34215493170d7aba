<?php

declare( strict_types=1 );

namespace SeluBridge\Admin;

use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Screen;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Tool;
use SeluBridge\Health\Monitor;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Sidecar\SiteIdentity;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Options;
use SeluBridge\Support\Readable;

/**
 * Shows an admin notice for each problem that pauses tools, on every screen except the one that resolves it.
 */
final class Alerts {

	public static function render(): void {
		if ( ! current_user_can( Screen::PERMISSION ) ) {
			return;
		}
		$screen = (string) ( $GLOBALS['plugin_page'] ?? $GLOBALS['pagenow'] );
		$outage = Monitor::announced_since();
		if ( Options::are_newer() ) {
			Notice::alert( 'error', Options::too_new()->getMessage() );
		} elseif ( null !== SiteIdentity::former_address() && AdminPage::Overview->value !== $screen ) {
			self::notice( 'warning', __( 'This site has a new address, so Selu Bridge has paused its tools.', 'selu-bridge' ), AdminPage::Overview->url(), __( 'Say whether it has moved or is a copy', 'selu-bridge' ) );
		} elseif ( null !== $outage && AdminPage::Overview->value !== $screen ) {
			/* translators: %s: A date and time. */
			self::notice( 'error', sprintf( __( 'At its last check, the sidecar of Selu Bridge had been down since %s.', 'selu-bridge' ), Readable::time( $outage ) ), AdminPage::Overview->url(), __( 'Check it now', 'selu-bridge' ) );
		} elseif ( 'plugins.php' === $screen && ! Connection::current()->is_set() ) {
			self::notice( 'info', __( 'Selu Bridge is ready to be set up.', 'selu-bridge' ), AdminPage::Overview->url(), __( 'Get started', 'selu-bridge' ) );
		}
		$count = count( array_filter( Catalog::current()->tools, static fn ( Tool $tool ): bool => $tool->is_held() ) );
		if ( $count > 0 && AdminPage::Tools->value !== $screen ) {
			/* translators: %d: A number of tools. */
			$message = _n( 'Selu Bridge holds %d tool back, because it has changed.', 'Selu Bridge holds %d tools back, because they have changed.', $count, 'selu-bridge' );
			self::notice( 'warning', sprintf( $message, $count ), AdminPage::Tools->url( [ 'status' => 'held' ] ), __( 'Review the difference', 'selu-bridge' ) );
		}
	}

	private static function notice( string $type, string $message, string $url, string $link ): void {
		printf( '<div class="notice notice-%s"><p>%s <a href="%s">%s</a></p></div>', esc_attr( $type ), esc_html( $message ), esc_url( $url ), esc_html( $link ) );
	}
}
