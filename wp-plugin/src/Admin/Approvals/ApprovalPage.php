<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Approvals;

use SeluBridge\Approvals\Decision;
use SeluBridge\Approvals\Queue;
use SeluBridge\Auth\LoginCookie;
use SeluBridge\Ledger\Entry;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Urls;

/**
 * The page on which a person approves a call. It is part of wp-login.php, because shops keep customers out of wp-admin,
 * and because no application password works there.
 */
final class ApprovalPage {
	/**
	 * @mago-ignore lint:nonce-verification Viewing changes nothing, and decide() checks the nonce.
	 */
	public static function handle(): never {
		$id = is_string( $_GET['call'] ?? null ) ? sanitize_key( $_GET['call'] ) : '';
		if ( ! LoginCookie::is_valid_for( get_current_user_id() ) ) {
			wp_safe_redirect( wp_login_url( Urls::approval( $id ) ) );
			exit;
		}
		try {
			if ( '' === $id ) {
				ApprovalView::show_list( Queue::waiting() );
			}
			$entry = Queue::find( $id );
			if ( array_key_exists( 'decision', $_POST ) ) {
				self::decide( $entry );
			}
			ApprovalView::show_call( $entry );
		} catch ( Failure $failure ) {
			ApprovalView::show_failure( $failure );
		}
	}

	private static function decide( Entry $entry ): never {
		check_admin_referer( ApprovalView::nonce_action( $entry ) );
		Decision::apply( $entry, is_string( $_POST['decision'] ?? null ) ? sanitize_key( $_POST['decision'] ) : '' );
		wp_safe_redirect( Urls::approval( $entry->call_id ), 303 );
		exit;
	}
}
