<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Approvals;

use SeluBridge\Admin\Ui\Query;
use SeluBridge\Approvals\Decision;
use SeluBridge\Approvals\Queue;
use SeluBridge\Pages\Frame;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Urls;

/**
 * The page on which a person approves a call.
 */
final class ApprovalPage {

	public static function handle(): never {
		$id = sanitize_key( Query::text( 'call' ) );
		Frame::require_login( Urls::approval( $id ) );
		try {
			if ( '' === $id ) {
				ApprovalView::show_list( Queue::waiting() );
			}
			$entry = Queue::find( $id );
			if ( '' === Frame::posted( 'decision' ) ) {
				ApprovalView::show_call( $entry );
			}
			check_admin_referer( ApprovalView::nonce_action( $entry ) );
			Decision::apply( $entry, sanitize_key( Frame::posted( 'decision' ) ) );
			Frame::redirect( Urls::approval( $entry->call_id ) );
		} catch ( Failure $failure ) {
			Frame::show_failure( __( 'Approval', 'selu-bridge' ), $failure );
		}
	}
}
