<?php

declare( strict_types=1 );

namespace SeluBridge\Catalog;

use SeluBridge\Check;
use SeluBridge\Credentials\Pasted;
use SeluBridge\Failure;

/**
 * The hosts that an administrator adds to a capability's own, or denies to it.
 */
final class Hosts {
	private const LISTS = [ 'added', 'denied' ];
	private const RULE  = '/^(?:(?:\*\.)?(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}|\[(?<ipv6>[0-9a-f:.]+)\])(?::(?<port>[1-9][0-9]{0,4}))?$/D';
	// Resolvers read 10.1 and 0x7f000001 as addresses, and an address has no subdomains.
	private const WILD_ADDRESS = '/^\*.*\.(?:[0-9]+|0x[0-9a-f]*)(?::[0-9]+)?$/D';

	/**
	 * @param array<array-key, mixed> $lists Either or both of added and denied.
	 * @throws Failure If a rule is invalid. Nothing has changed then.
	 */
	public static function change( Capability $capability, array $lists ): void {
		$checked = [];
		foreach ( $lists as $name => $rules ) {
			if ( ! in_array( $name, self::LISTS, true ) ) {
				throw Check::not_one_of( 'key', $name, self::LISTS );
			}
			if ( ! is_array( $rules ) ) {
				/* translators: %s: A field's name. */
				throw Failure::invalid( sprintf( __( '%s: must be a list of hosts.', 'selu-bridge' ), $name ) );
			}
			$checked[ "{$name}_hosts" ] = array_values( array_unique( array_map( self::rule( ... ), $rules ) ) );
		}
		Choices::change( $capability, static fn ( array $chosen ): array => $checked + $chosen );
	}

	/**
	 * @return array{added: list<string>, denied: list<string>}
	 */
	public static function of( Capability $capability ): array {
		return [
			'added'  => $capability->chosen['added_hosts'] ?? [],
			'denied' => $capability->chosen['denied_hosts'] ?? [],
		];
	}

	/**
	 * For wording alone. The sidecar decides what is reached.
	 *
	 * @param list<string> $rules
	 */
	public static function any_covers( array $rules, string $host ): bool {
		$covers = static fn ( string $rule ): bool => 1 === preg_match( '/^' . str_replace( '\*', '.+', preg_quote( $rule, '/' ) ) . '(:\d+)?$/D', $host );
		return [] !== array_filter( $rules, $covers );
	}

	private static function rule( mixed $text ): string {
		$rule  = is_string( $text ) ? strtolower( rtrim( Pasted::trim( $text ), '/' ) ) : '';
		$parts = [];
		$fits  = strlen( $rule ) <= 253 && 0 === preg_match( self::WILD_ADDRESS, $rule );
		if ( $fits && 1 === preg_match( self::RULE, $rule, $parts ) && (int) ( $parts['port'] ?? 0 ) < 65_536 ) {
			$ipv6 = $parts['ipv6'] ?? '';
			if ( '' === $ipv6 || false !== filter_var( $ipv6, FILTER_VALIDATE_IP, FILTER_FLAG_IPV6 ) ) {
				return $rule;
			}
		}
		/* translators: %s: What was entered. */
		$message = __( '%s is not a host. Write host, host:port or *.domain, in ASCII and with no scheme or path.', 'selu-bridge' );
		throw Failure::invalid( sprintf( $message, (string) wp_json_encode( $text, JSON_UNESCAPED_SLASHES | JSON_UNESCAPED_UNICODE ) ) );
	}
}
