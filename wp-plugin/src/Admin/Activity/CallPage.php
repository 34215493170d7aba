<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Activity;

use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Labels;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Admin\Ui\Values;
use SeluBridge\Calls\Pending;
use SeluBridge\Json;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Retention;
use SeluBridge\Sidecar\CallLog;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Readable;
use WP_Error;

/**
 * Shows everything that the ledger holds about one call.
 */
final class CallPage {
	public static function render( string $id ): void {
		$found   = Ledger::find( $id ) ?? throw new Failure( 'unknown_call', __( 'There is no such call. It may be older than the activity that this site keeps.', 'selu-bridge' ), 404 );
		$refreshed = Failure::caught( static fn (): Entry => Pending::refresh( $found ) );
		$entry   = $refreshed instanceof Entry ? $refreshed : $found;
		if ( $refreshed instanceof WP_Error ) {
			Notice::inline( 'warning', $refreshed->get_error_message() );
		}
		Values::facts( self::facts( $entry ) );
		if ( CallLog::is_expected( $entry ) ) {
			self::render_log( $entry );
		}
		// Payloads that are stored only for a repeat or for get-call are shown only to their caller.
		$may_read = Retention::keeps_payloads() || get_current_user_id() === $entry->user_id;
		$parts    = [
			[ __( 'Hosts', 'selu-bridge' ), $entry->hosts ],
			[ __( 'Arguments', 'selu-bridge' ), $may_read ? $entry->arguments : '' ],
			[ __( 'Answer', 'selu-bridge' ), $may_read ? $entry->answer : '' ],
		];
		foreach ( $parts as [ $title, $json ] ) {
			if ( '' !== $json ) {
				printf( '<h2>%s</h2>', esc_html( $title ) );
				Values::render( Json::decode( $json ) );
			}
		}
		if ( ! Retention::keeps_payloads() ) {
			printf( '<p>%s %s</p>', esc_html__( 'This site does not keep the arguments and answers of calls.', 'selu-bridge' ), Fields::link( AdminPage::Settings->url(), __( 'Settings', 'selu-bridge' ) ) );
		}
	}

	private static function render_log( Entry $entry ): void {
		Text::heading( __( 'Log of this call', 'selu-bridge' ) );
		$log = Failure::caught( static fn (): ?CallLog => CallLog::of( $entry ) );
		if ( $log instanceof WP_Error ) {
			Notice::inline( 'warning', $log->get_error_message() );
			return;
		}
		if ( '' !== CallLog::remark( $log ) ) {
			Text::paragraph( CallLog::remark( $log ) );
		}
		$text = rtrim( $log->text ?? '' );
		if ( '' !== $text ) {
			Text::block( $text );
		}
	}

	/**
	 * @return array<string, string>
	 */
	private static function facts( Entry $entry ): array {
		$ran = [ 'yes' => __( 'Yes', 'selu-bridge' ), 'no' => __( 'No', 'selu-bridge' ), 'maybe' => __( 'Maybe', 'selu-bridge' ) ];
		return [
			__( 'Tool', 'selu-bridge' )           => $entry->tool_label() . " ({$entry->ability})",
			__( 'Time', 'selu-bridge' )           => Labels::time( $entry->created_at ),
			__( 'User', 'selu-bridge' )           => Readable::user( $entry->user_id ),
			__( 'Through', 'selu-bridge' )        => Labels::route( $entry->route ),
			__( 'Logged in with', 'selu-bridge' ) => $entry->caller()->credential_label(),
			__( 'Outcome', 'selu-bridge' )        => Labels::states()[ $entry->state ] ?? $entry->state,
			__( 'Cause', 'selu-bridge' )          => '' === Labels::cause( $entry->code ) ? $entry->code : Labels::cause( $entry->code ) . " ({$entry->code})",
			__( 'The tool ran', 'selu-bridge' )   => $ran[ $entry->ran ] ?? $entry->ran,
			__( 'Duration', 'selu-bridge' )       => 0 === $entry->sent_at || $entry->is_open() ? '' : Labels::duration( $entry->duration_ms ),
			__( 'Decided by', 'selu-bridge' )     => 0 === $entry->decided_by ? '' : Readable::user( $entry->decided_by ),
			__( 'Repeat of', 'selu-bridge' )      => $entry->repeat_of,
			__( 'Image', 'selu-bridge' )          => $entry->image_id,
			__( 'Call ID', 'selu-bridge' )        => $entry->call_id,
		];
	}
}
