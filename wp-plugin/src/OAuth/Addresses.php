<?php

declare( strict_types=1 );

namespace SeluBridge\OAuth;

use SeluBridge\Auth\SignIn;
use SeluBridge\Mcp\Adapter;

/**
 * The addresses of the protected resource and of its authorization server.
 */
final class Addresses {
	/** hooks.php looks for this in each request's address. */
	public const ISSUER_ROUTE = 'selu-bridge/oauth';

	/**
	 * Whether an agent can sign in at these addresses now.
	 */
	public static function are_usable(): bool {
		return SignIn::is_on() && Adapter::is_usable();
	}

	public static function resource(): string {
		return rest_url( Adapter::ROUTE );
	}

	/**
	 * It lies under the REST base, so it works in a subdirectory. An issuer cannot have a query, so with plain
	 * permalinks it is a path after index.php.
	 */
	public static function issuer(): string {
		$url = str_replace( 'index.php?rest_route=', 'index.php/' . rest_get_url_prefix(), rest_url( self::ISSUER_ROUTE ) );
		return untrailingslashit( explode( '?', $url )[0] );
	}

	public static function endpoint( string $name ): string {
		return self::issuer() . "/{$name}";
	}

	/**
	 * @return array{string, string, string} Where clients look for the server's metadata, in their order. Only the last
	 *                                       one reaches every site.
	 */
	public static function server_metadata(): array {
		return [
			self::at_root( 'oauth-authorization-server', self::issuer() ),
			self::at_root( 'openid-configuration', self::issuer() ),
			self::endpoint( '.well-known/openid-configuration' ),
		];
	}

	/**
	 * @return array{string, string} The address that the challenge names, and the one that clients guess without it.
	 */
	public static function resource_metadata(): array {
		return [ self::endpoint( 'resource' ), self::at_root( 'oauth-protected-resource', self::resource() ) ];
	}

	/**
	 * Whether a client means our MCP address. Clients differ in case, escapes and the last slash, and one that was
	 * connected under plain permalinks keeps that form.
	 */
	public static function is_resource( string $url ): bool {
		$normal = static fn ( string $one ): string => str_replace( '/index.php?', '/?', strtolower( untrailingslashit( rawurldecode( $one ) ) ) );
		return in_array( $normal( $url ), array_map( $normal, [ self::resource(), home_url( '/?rest_route=/' . Adapter::ROUTE, 'rest' ) ] ), true );
	}

	public static function path( string $url ): string {
		return untrailingslashit( rawurldecode( (string) wp_parse_url( $url, PHP_URL_PATH ) ) );
	}

	private static function at_root( string $document, string $url ): string {
		return (string) preg_replace( '~^https?://[^/]+~i', "\$0/.well-known/{$document}", $url );
	}
}
