<?php

declare( strict_types=1 );

namespace SeluBridge\OAuth;

use SeluBridge\Auth\SignIn;
use SeluBridge\Support\Failure;
use SeluBridge\Support\NoCache;
use SeluBridge\Support\StrayOutput;

/**
 * Answers the authorization server's addresses. They are not REST routes: some lie outside the REST base, OAuth has its
 * own format for errors, and security plugins close the REST API to visitors. No rewrite rule is needed either.
 */
final class Endpoints {
	/**
	 * Runs on parse_request, and returns only if the address is not ours.
	 *
	 * @mago-ignore lint:validated-sanitized-input The path is only compared, and Parameters checks the query.
	 */
	public static function serve(): void {
		$parts        = explode( '?', wp_unslash( $_SERVER['REQUEST_URI'] ?? '' ), 2 );
		$path         = untrailingslashit( rawurldecode( $parts[0] ) );
		$has_switched = self::switch_to_site_named_in( $path );
		foreach ( self::all( $parts[1] ?? '' ) as [ $urls, $methods, $answer ] ) {
			if ( in_array( $path, array_map( Addresses::path( ... ), $urls ), true ) ) {
				self::respond( $methods, $answer );
			}
		}
		if ( $has_switched ) {
			restore_current_blog();
		}
	}

	/**
	 * The addresses at the root without a path are left to other plugins.
	 *
	 * @return list<array{list<string>, list<string>, callable(): mixed}>
	 */
	private static function all( string $query ): array {
		$form = static fn (): Parameters => new Parameters( Parameters::body() );
		return [
			[ Addresses::resource_metadata(), [ 'GET', 'HEAD' ], static fn (): mixed => self::send( 200, Metadata::of_resource() ) ],
			[ [ ...Addresses::server_metadata(), Addresses::endpoint( '.well-known/oauth-authorization-server' ) ], [ 'GET', 'HEAD' ], static fn (): mixed => self::send( 200, Metadata::of_server() ) ],
			[ [ Addresses::endpoint( 'jwks' ) ], [ 'GET', 'HEAD' ], static fn (): mixed => self::send( 200, [ 'keys' => [] ] ) ],
			[ [ Addresses::endpoint( 'register' ) ], [ 'POST' ], static fn (): mixed => self::send( 201, Registration::register( Parameters::body() ) ) ],
			[ [ Addresses::endpoint( 'token' ) ], [ 'POST' ], static fn (): mixed => self::send( 200, Tokens::issue( $form() ) ) ],
			[ [ Addresses::endpoint( 'revoke' ) ], [ 'POST' ], static fn (): mixed => self::revoke( $form() ) ],
			[ [ Addresses::endpoint( 'authorize' ) ], [], static fn (): mixed => self::authorize( $query ) ],
		];
	}

	/**
	 * In a network of subdirectories, the main site gets the other sites' requests for /.well-known/.
	 */
	private static function switch_to_site_named_in( string $path ): bool {
		$found = [];
		$site  = is_multisite() && 1 === preg_match( '~^/\.well-known/[^/]+(/.+)~', $path, $found ) ? get_site_by_path( (string) get_site()?->domain, $found[1] ) : false;
		return false === $site ? false : switch_to_blog( (int) $site->blog_id );
	}

	/**
	 * @param list<string>      $methods Empty for the address that a person's browser opens.
	 * @param callable(): mixed $answer  Sends the response, and exits.
	 */
	private static function respond( array $methods, callable $answer ): void {
		NoCache::mark();
		StrayOutput::discard( null );
		try {
			if ( [] !== $methods ) {
				self::admit( $methods );
			}
			$answer();
		} catch ( Failure $failure ) {
			if ( array_key_exists( 'retry_after', $failure->extra ) ) {
				self::headers( [ 'Retry-After' => (string) $failure->extra['retry_after'] ] );
			}
			// Failures from outside this namespace are translated, and have no OAuth code.
			[ $error, $description ] = match ( true ) {
				429 === $failure->status => [ 'temporarily_unavailable', 'Too many requests. Retry-After says how long to wait.' ],
				$failure->status >= 500  => [ 'server_error', 'The database of this site is busy or has a fault.' ],
				default                  => [ $failure->reason, $failure->getMessage() ],
			};
			// OAuth asks for this answer if the client tried a password.
			$tried_basic = 'invalid_client' === $error && array_key_exists( 'PHP_AUTH_USER', $_SERVER );
			self::headers( $tried_basic ? [ 'WWW-Authenticate' => 'Basic realm="OAuth"' ] : [] );
			self::send( $tried_basic ? 401 : $failure->status, [ 'error' => $error, 'error_description' => $description ] );
		}
	}

	/**
	 * Any web page may use these addresses, since none of them reads a cookie.
	 *
	 * @param list<string> $methods
	 */
	private static function admit( array $methods ): void {
		$allowed = implode( ', ', $methods );
		$method  = strtoupper( sanitize_key( $_SERVER['REQUEST_METHOD'] ?? '' ) );
		self::headers( [ 'Allow' => $allowed, 'Access-Control-Allow-Origin' => '*', 'Access-Control-Allow-Methods' => $allowed, 'Access-Control-Allow-Headers' => '*, Authorization' ] );
		if ( 'OPTIONS' === $method ) {
			self::send( 200, [] );
		}
		if ( ! SignIn::is_on() ) {
			throw new Failure( 'access_denied', SignIn::is_set( 'sign_in' ) ? 'Sign-in needs HTTPS, which this site does not use.' : 'Sign-in is switched off on this site.', 404 );
		}
		// Where WordPress's own login insists on it.
		if ( force_ssl_admin() && ! is_ssl() ) {
			throw Failure::invalid( 'Use HTTPS. If you did, a proxy has not told WordPress so.' );
		}
		if ( ! in_array( $method, $methods, true ) ) {
			throw new Failure( 'invalid_request', "Use {$allowed}.", 405 );
		}
	}

	/**
	 * The consent page checks the request, since it can explain a fault to the person.
	 */
	private static function authorize( string $query ): never {
		wp_safe_redirect( AuthorizationRequest::consent_url( '' === $query ? Parameters::body() : $query ), 303 );
		exit;
	}

	private static function revoke( Parameters $sent ): never {
		Tokens::revoke( $sent );
		self::send( 200, [] );
	}

	/**
	 * @param array<string, mixed> $body
	 * @mago-ignore lint:no-unescaped-output This is JSON.
	 */
	private static function send( int $status, array $body ): never {
		status_header( $status );
		self::headers( [ 'Content-Type' => 'application/json', 'X-Content-Type-Options' => 'nosniff', 'Cache-Control' => 'no-store', 'Pragma' => 'no-cache' ] );
		echo wp_json_encode( (object) $body, JSON_UNESCAPED_SLASHES );
		exit;
	}

	/**
	 * @param array<string, string> $headers
	 */
	private static function headers( array $headers ): void {
		foreach ( headers_sent() ? [] : $headers as $name => $value ) {
			header( "{$name}: {$value}" );
		}
	}
}
