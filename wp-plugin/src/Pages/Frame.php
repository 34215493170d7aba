<?php

declare( strict_types=1 );

namespace SeluBridge\Pages;

use SeluBridge\Admin\Ui\Assets;
use SeluBridge\Auth\LoginCookie;
use SeluBridge\Auth\SignIn;
use SeluBridge\Support\Failure;
use SeluBridge\Support\NoCache;
use SeluBridge\Support\Readable;
use WP_User;

/**
 * What our pages in wp-login.php share. They are there because shops keep customers out of wp-admin, and because no
 * agent's password or token works there.
 */
final class Frame {
	/**
	 * Sends a visitor to log in first.
	 */
	public static function require_login( string $return_to ): WP_User {
		return self::is_logged_in() ? wp_get_current_user() : self::redirect( SignIn::login_url( $return_to ) );
	}

	public static function is_logged_in(): bool {
		return LoginCookie::is_valid_for( get_current_user_id() );
	}

	public static function redirect( string $url ): never {
		NoCache::mark();
		wp_safe_redirect( $url, [] === self::fields() ? 302 : 303 );
		exit;
	}

	/**
	 * A field of the submitted form, as it was typed.
	 */
	public static function posted( string $name ): string {
		$value = self::fields()[ $name ] ?? null;
		return is_string( $value ) ? wp_check_invalid_utf8( $value, true ) : '';
	}

	public static function open( string $title ): void {
		NoCache::mark();
		if ( ! headers_sent() ) {
			// WordPress sends these too, but plugins that embed the site remove them.
			header( 'X-Frame-Options: DENY' );
			header( "Content-Security-Policy: frame-ancestors 'none'", false );
		}
		self::name_the_site();
		Assets::enqueue_style( 'page', [ 'login' ] );
		add_filter( 'login_display_language_dropdown', '__return_false' );
		login_header( esc_textarea( $title ) );
		printf( '<div class="selu-bridge-page"><h2>%s</h2>', esc_textarea( $title ) );
	}

	public static function close(): never {
		echo '</div>';
		login_footer();
		exit;
	}

	public static function alert( string $message ): void {
		printf( '<p class="selu-bridge-alert" role="alert">%s</p>', esc_textarea( $message ) );
	}

	public static function link( string $url, string $text ): void {
		printf( '<p><a href="%s">%s</a></p>', esc_url( $url, [ 'http', 'https', 'cursor' ] ), esc_textarea( $text ) );
	}

	public static function show_failure( string $title, Failure $failure ): never {
		status_header( $failure->status );
		self::open( $title );
		self::alert( $failure->getMessage() );
		self::close();
	}

	/**
	 * Shows the site's name in place of WordPress's logo, unless the login has the site's own design.
	 */
	private static function name_the_site(): void {
		if ( ! has_filter( 'login_headerurl' ) ) {
			add_filter( 'login_headerurl', static fn (): string => home_url( '/' ) );
			add_filter( 'login_headertext', static fn (): string => esc_textarea( Readable::site_name() ) );
			add_filter( 'login_body_class', static fn ( array $classes ): array => array_merge( $classes, [ 'selu-bridge-site-name' ] ) );
		}
	}

	/**
	 * Each page checks where its form came from.
	 *
	 * @return array<array-key, mixed>
	 */
	private static function fields(): array {
		return wp_unslash( $_POST );
	}
}
