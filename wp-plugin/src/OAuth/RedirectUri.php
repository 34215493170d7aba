<?php

declare( strict_types=1 );

namespace SeluBridge\OAuth;

use SeluBridge\Support\Urls;

/**
 * The rules for an address to which a user returns with a code.
 */
final class RedirectUri {
	public const RULE = 'A redirect URI must use https, or http on localhost, with no user name or fragment and at most ' . self::MAX_LENGTH . ' characters.';

	private const MAX_LENGTH = 500;
	/** Strict about the host, so that PHP and a browser cannot read it differently. */
	private const SHAPE = '~^https?://([a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?|\[::1\])(:\d{1,5})?([/?][^#]*)?$~iD';
	/** MCP allows no private scheme, but Cursor's desktop program needs this one. Its other links do more than sign in. */
	private const CURSOR = '~^cursor://anysphere\.cursor-(mcp|retrieval)/oauth/[\w/-]+$~D';

	public static function is_allowed( mixed $uri ): bool {
		if ( ! is_string( $uri ) || strlen( $uri ) > self::MAX_LENGTH || wp_sanitize_redirect( $uri ) !== $uri ) {
			return false;
		}
		return 1 === preg_match( self::CURSOR, $uri ) || ( 1 === preg_match( self::SHAPE, $uri ) && self::is_plain( self::host( $uri ) ) && ( str_starts_with( $uri, 'https://' ) || Urls::is_loopback( $uri ) ) );
	}

	/**
	 * They must be equal, except that a program on the user's device listens on any port that is free.
	 */
	public static function matches( string $registered, string $asked ): bool {
		$without_port = static fn ( string $uri ): string => Urls::is_loopback( $uri ) ? (string) preg_replace( '~^(http://[^/?]+?):\d+(?=[/?]|$)~', '$1', $uri ) : $uri;
		return self::is_allowed( $asked ) && $without_port( $registered ) === $without_port( $asked );
	}

	/**
	 * @return string Empty if it leads to a program on the user's own device.
	 */
	public static function remote_host( string $uri ): string {
		return str_starts_with( $uri, 'https://' ) && ! Urls::is_loopback( $uri ) ? self::host( $uri ) : '';
	}

	/**
	 * A browser reads a host that ends in a number as an IP address, also one such as 0x7f.1 or 127.0.0.010.
	 */
	private static function is_plain( string $host ): bool {
		return '' !== $host && ( 0 === preg_match( '/(^|\.)(\d+|0x[0-9a-f]*)$/D', $host ) || false !== filter_var( $host, FILTER_VALIDATE_IP ) );
	}

	private static function host( string $uri ): string {
		return strtolower( (string) wp_parse_url( $uri, PHP_URL_HOST ) );
	}
}
