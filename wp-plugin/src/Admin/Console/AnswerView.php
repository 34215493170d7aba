<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Console;

use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Values;
use SeluBridge\Json;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Urls;
use WP_Error;

/**
 * Shows the outcome of a call from the console.
 */
final class AnswerView {

	/**
	 * @param array<array-key, mixed>|WP_Error $answer
	 */
	public static function render( array|WP_Error $answer ): void {
		if ( $answer instanceof WP_Error ) {
			Notice::alert( 'error', $answer->get_error_message() );
			return;
		}
		if ( array_key_exists( 'pending', $answer ) ) {
			self::render_pending( (array) $answer['pending'] );
			return;
		}
		printf( '<section class="card selu-bridge-answer" aria-label="%1$s"><h2>%1$s</h2>', esc_html__( 'Answer', 'selu-bridge' ) );
		if ( array_key_exists( 'repeat', $answer ) ) {
			Notice::inline( 'info', __( 'You made the same call a moment ago. This is its answer; the tool did not run again.', 'selu-bridge' ) );
		} elseif ( is_string( $answer['notice'] ?? null ) ) {
			Notice::inline( 'info', $answer['notice'] );
		}
		Values::render( $answer['result'] );
		printf(
			'<details><summary>%s</summary><pre class="selu-bridge-value">%s</pre></details></section>',
			esc_html__( 'As JSON', 'selu-bridge' ),
			esc_textarea( Json::encode( $answer, Json::READABLE | JSON_PRETTY_PRINT ) )
		);
	}

	/**
	 * @param array<array-key, mixed> $pending
	 */
	private static function render_pending( array $pending ): void {
		$id = (string) $pending['id'];
		if ( 'confirmation' === $pending['reason'] ) {
			Notice::next_step( __( 'Nothing has happened yet. This call must be approved first.', 'selu-bridge' ), Urls::approval( $id ), __( 'Review it', 'selu-bridge' ) );
		} else {
			Notice::next_step( __( 'The tool is still running. Do not run it again.', 'selu-bridge' ), AdminPage::Activity->url( [ 'call' => $id ] ), __( 'See how it ends', 'selu-bridge' ) );
		}
	}
}
