<?php

declare( strict_types=1 );

namespace SeluBridge\OAuth;

use CurlHandle;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Lock;
use WP_Error;

/**
 * Fetches an https address that a stranger chose, without reaching the site's own network.
 *
 * Not wp_safe_remote_get(), which looks at only one of a name's addresses, and lets cURL resolve the name again.
 */
final class PublicFetch {
	private const SECONDS = 5;

	/** The IPv4 ranges that are not public, and Azure's platform address. IPv6 is never used. */
	private const CLOSED_RANGES = [
		'0.0.0.0'       => 8,
		'10.0.0.0'      => 8,
		'100.64.0.0'    => 10,
		'127.0.0.0'     => 8,
		'168.63.129.16' => 32,
		'169.254.0.0'   => 16,
		'172.16.0.0'    => 12,
		'192.0.0.0'     => 24,
		'192.0.2.0'     => 24,
		'192.88.99.0'   => 24,
		'192.168.0.0'   => 16,
		'198.18.0.0'    => 15,
		'198.51.100.0'  => 24,
		'203.0.113.0'   => 24,
		'224.0.0.0'     => 3,
	];

	/**
	 * @param string $url Has a host name, and no port.
	 * @return array{string, int} The body, and the seconds for which it may be cached.
	 * @throws Failure If there is no such answer. Redirects are not followed.
	 */
	public static function get( string $url, int $max_bytes ): array {
		// Two at a time, so that slow hosts cannot tie up the site's workers.
		$response = Lock::try_one_of( 'fetch', 2, static fn ( ?string $lock ): array|WP_Error => null === $lock ? throw Failure::invalid( 'The site is busy. Try again.' ) : self::send( $url, $max_bytes ) );
		$status   = (int) wp_remote_retrieve_response_code( $response );
		$body     = wp_remote_retrieve_body( $response );
		$age      = [];
		preg_match( '/\bmax-age=(\d{1,9})/', (string) wp_json_encode( wp_remote_retrieve_header( $response, 'cache-control' ) ), $age );
		return match ( true ) {
			is_wp_error( $response )     => throw self::unreachable(),
			200 !== $status              => throw Failure::invalid( "The answer was HTTP {$status}." ),
			strlen( $body ) > $max_bytes => throw Failure::invalid( "It may have at most {$max_bytes} bytes." ),
			default                      => [ $body, (int) ( $age[1] ?? 0 ) ],
		};
	}

	/**
	 * @return array<array-key, mixed>|WP_Error
	 */
	private static function send( string $url, int $max_bytes ): array|WP_Error {
		$host   = (string) wp_parse_url( $url, PHP_URL_HOST );
		$pin    = static fn ( CurlHandle $handle, mixed $_options, string $asked ): bool => $host !== wp_parse_url( $asked, PHP_URL_HOST ) || self::pin( $handle, $host, $max_bytes );
		$refuse = static fn (): mixed => throw Failure::invalid( 'This site needs the PHP extension cURL for that.' );
		// WordPress would inflate a compressed body past the limit on its size.
		$plain  = static fn ( string $answer ): bool => 1 === preg_match( '/^content-encoding:/im', $answer ) ? throw Failure::invalid( 'The answer must have no Content-Encoding.' ) : true;
		add_action( 'requests-requests.before_parse', $plain );
		add_action( 'http_api_curl', $pin, PHP_INT_MAX, 3 );
		add_action( 'requests-fsockopen.before_request', $refuse );
		try {
			$headers = [ 'Accept' => 'application/json', 'Accept-Encoding' => 'identity' ];
			return wp_remote_get( $url, [ 'timeout' => self::SECONDS, 'redirection' => 0, 'limit_response_size' => $max_bytes + 1, 'headers' => $headers ] );
		} finally {
			remove_action( 'requests-requests.before_parse', $plain );
			remove_action( 'http_api_curl', $pin, PHP_INT_MAX );
			remove_action( 'requests-fsockopen.before_request', $refuse );
		}
	}

	/**
	 * Checks all of the name's addresses, and makes cURL use only those.
	 */
	private static function pin( CurlHandle $handle, string $host, int $max_bytes ): bool {
		$addresses = gethostbynamel( $host );
		if ( false === $addresses || [] !== array_filter( $addresses, self::is_closed( ... ) ) ) {
			throw self::unreachable();
		}
		$options = [ CURLOPT_RESOLVE => [ "{$host}:443:" . implode( ',', $addresses ) ], CURLOPT_IPRESOLVE => CURL_IPRESOLVE_V4, CURLOPT_MAXFILESIZE => $max_bytes + 1 ];
		return curl_setopt_array( $handle, $options ) ? true : throw self::unreachable();
	}

	private static function is_closed( string $address ): bool {
		$contains = static fn ( int $bits, string $range ): bool => 0 === ( ( (int) ip2long( $address ) ^ (int) ip2long( $range ) ) >> ( 32 - $bits ) );
		return [] !== array_filter( self::CLOSED_RANGES, $contains, ARRAY_FILTER_USE_BOTH );
	}

	/**
	 * One message for all causes, so that it tells nothing about names on the site's network.
	 */
	private static function unreachable(): Failure {
		return Failure::invalid( 'Its host is not public, does not answer, or is blocked on this site.' );
	}
}
