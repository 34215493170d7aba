<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Ui;

/**
 * Prints admin notices, and keeps a form's outcome across the redirect that follows it.
 */
final class Notice {
	/**
	 * @param array<string, string> $links Buttons under the message, by their address.
	 */
	public static function store( string $type, string $message, array $links = [] ): void {
		// In ASCII, which every table can hold.
		set_transient( self::key(), [ $type, rawurlencode( $message ), array_map( rawurlencode( ... ), $links ) ], MINUTE_IN_SECONDS );
	}

	/**
	 * Prints the waiting notice, if there is one.
	 */
	public static function render_stored(): void {
		/** @var array{0: string, 1: string, 2?: array<string, string>}|false $left */
		$left = get_transient( self::key() );
		if ( false !== $left ) {
			delete_transient( self::key() );
			self::alert( $left[0], rawurldecode( $left[1] ), array_map( rawurldecode( ... ), $left[2] ?? [] ) );
		}
	}

	/**
	 * @param array<string, string> $links
	 */
	public static function alert( string $type, string $message, array $links = [] ): void {
		printf( '<div class="notice notice-%s is-dismissible" role="alert"><p>%s</p>', esc_attr( $type ), esc_textarea( $message ) );
		foreach ( $links as $url => $text ) {
			printf( '<p><a class="button" href="%s">%s</a></p>', esc_url( $url ), esc_textarea( $text ) );
		}
		echo '</div>';
	}

	/**
	 * For a screen with nothing to show yet: what to do next, and the way there.
	 */
	public static function next_step( string $message, string $url, string $button ): void {
		printf( '<div class="notice notice-info inline"><p>%s</p><p><a class="button" href="%s">%s</a></p></div>', esc_textarea( $message ), esc_url( $url ), esc_textarea( $button ) );
	}

	/**
	 * Prints a notice that stays where it is put.
	 */
	public static function inline( string $type, string $message ): void {
		printf( '<div class="notice notice-%s inline"><p>%s</p></div>', esc_attr( $type ), esc_textarea( $message ) );
	}

	private static function key(): string {
		return 'selu_bridge_notice_' . wp_hash( get_current_user_id() . wp_get_session_token() );
	}
}
