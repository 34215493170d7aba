<?php

declare( strict_types=1 );

namespace SeluBridge\Sidecar;

use SeluBridge\Support\Failure;

/**
 * Refuses plain HTTP to a public address, which would expose the token and every credential on the way.
 */
final class PlainHttp {
	/**
	 * @return list<string> Entries for CURLOPT_RESOLVE, so that the name cannot resolve differently after this check.
	 * @throws Failure If the URL is http:// and its address is public.
	 */
	public static function vetted( Connection $connection ): array {
		if ( $connection->is_loopback() || ! str_starts_with( strtolower( $connection->url ), 'http://' ) ) {
			return [];
		}
		$host       = trim( (string) wp_parse_url( $connection->url, PHP_URL_HOST ), '[]' );
		$is_literal = false !== filter_var( $host, FILTER_VALIDATE_IP );
		$addresses  = $is_literal ? [ $host ] : gethostbynamel( $host );
		if ( false === $addresses ) {
			throw Transport::unreachable( __( 'its host name is unknown', 'selu-bridge' ), 'no' );
		}
		if ( [] !== array_filter( $addresses, self::is_public( ... ) ) ) {
			throw Transport::unreachable( __( 'its address is public, so it must use https://. Start it with --tls, and pair again', 'selu-bridge' ), 'no' );
		}
		return $is_literal ? [] : [ sprintf( '%s:%d:%s', $host, (int) ( wp_parse_url( $connection->url, PHP_URL_PORT ) ?? 80 ), implode( ',', $addresses ) ) ];
	}

	private static function is_public( string $address ): bool {
		if ( str_contains( $address, ':' ) ) {
			// Only fc00::/7. Other ranges can wrap a public IPv4 address.
			return 1 !== preg_match( '/^f[cd][0-9a-f]{2}:/i', $address );
		}
		// 100.64.0.0/10, which encrypted overlay networks use.
		$is_shared = (int) ip2long( $address ) >> 22 === 0x191;
		return ! $is_shared && false !== filter_var( $address, FILTER_VALIDATE_IP, FILTER_FLAG_NO_PRIV_RANGE | FILTER_FLAG_NO_RES_RANGE );
	}
}
