<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Catalog\Capability;
use SeluBridge\Support\Failure;
use SeluBridge\Support\PastedText;
use SeluBridge\Support\Validate;

/**
 * The hosts that an administrator adds to a capability's own, or denies to it.
 */
final class Hosts {
	public const FIELDS = [
		'added'  => [ 'type' => 'array', 'items' => [ 'type' => 'string' ], 'description' => 'Hosts that it may reach besides its own: host, host:port or *.domain.' ],
		'denied' => [ 'type' => 'array', 'items' => [ 'type' => 'string' ], 'description' => 'Hosts that it is refused even if it asks for them.' ],
	];

	private const RULE = '/^(?:(?:\*\.)?(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}|\[(?<ipv6>[0-9a-f:.]+)\])(?::(?<port>[1-9][0-9]{0,4}))?$/D';
	// A wildcard before an IP address is refused. Resolvers also read 10.1 and 0x7f000001 as addresses.
	private const WILD_ADDRESS = '/^\*.*\.(?:[0-9]+|0x[0-9a-f]*)(?::[0-9]+)?$/D';

	/**
	 * @param array<array-key, mixed> $lists Any of FIELDS.
	 * @throws Failure If a rule is invalid. Nothing has changed then.
	 */
	public static function change( Capability $capability, array $lists ): void {
		Validate::fields( $lists, self::FIELDS );
		$checked = [];
		foreach ( $lists as $name => $rules ) {
			$checked[ "{$name}_hosts" ] = self::checked( (string) $name, $rules );
		}
		ToolRules::change( $capability, static fn ( array $chosen ): array => $checked + $chosen );
	}

	/**
	 * @return list<string> The rules as they are stored.
	 */
	public static function checked( string $field, mixed $rules ): array {
		if ( ! is_array( $rules ) ) {
			/* translators: %s: A field's name. */
			throw Failure::invalid( sprintf( __( '%s: must be a list of hosts.', 'selu-bridge' ), $field ) );
		}
		return array_values( array_unique( array_map( self::rule( ... ), $rules ) ) );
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
	 * Whether a rule matches the host. Only for labels on a screen: the sidecar enforces the rules.
	 *
	 * @param list<string> $rules
	 */
	public static function any_covers( array $rules, string $host ): bool {
		$covers = static fn ( string $rule ): bool => 1 === preg_match( '/^' . str_replace( '\*', '.+', preg_quote( $rule, '/' ) ) . '(:\d+)?$/D', $host );
		return [] !== array_filter( $rules, $covers );
	}

	private static function rule( mixed $text ): string {
		$rule  = is_string( $text ) ? strtolower( rtrim( PastedText::trim( $text ), '/' ) ) : '';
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
