<?php

declare( strict_types=1 );

namespace SeluBridge\Auth;

use SeluBridge\Support\Options;
use SeluBridge\Support\Record;
use SeluBridge\Support\Sql;
use SeluBridge\Support\Urls;

/**
 * The owner's switches for letting people connect their own agents, and for making them an account on the way.
 */
final class SignIn {
	public static function is_on(): bool {
		return self::is_set( 'sign_in' ) && self::is_secure();
	}

	/**
	 * @param 'sign_in'|'sign_up' $name
	 */
	public static function is_set( string $name ): bool {
		return true === ( Options::get( Options::PREFERENCES )[ $name ] ?? false );
	}

	/**
	 * Goes by the site's addresses and not by is_ssl(), which is false behind many proxies.
	 */
	public static function is_secure(): bool {
		$is_secure = static fn ( string $url ): bool => str_starts_with( strtolower( $url ), 'https://' ) || Urls::is_loopback( $url );
		return $is_secure( rest_url() ) && $is_secure( site_url( 'wp-login.php', 'login' ) );
	}

	public static function needs_https(): string {
		return __( 'Sign-in needs HTTPS, except on localhost. Get a certificate, and begin both addresses under Settings → General with https://.', 'selu-bridge' );
	}

	/**
	 * The tables are made when sign-in is first switched on, or the assistant gets a model.
	 */
	public static function has_tables(): bool {
		return Sql::exists( 'connections' ) && Sql::exists( 'records' );
	}

	public static function install_tables(): void {
		AgentConnections::install();
		Record::install();
	}

	/**
	 * Where a visitor goes to log in: the page that mails a code, or else WordPress's login.
	 */
	public static function login_url( string $return_to ): string {
		return self::is_on() ? Urls::login_page( 'sign_in', [ 'redirect_to' => $return_to ] ) : wp_login_url( $return_to );
	}
}
