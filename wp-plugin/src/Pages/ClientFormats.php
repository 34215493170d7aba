<?php

declare( strict_types=1 );

namespace SeluBridge\Pages;

/**
 * Writes this site's entry in the formats that MCP clients use.
 */
final class ClientFormats {

	/** Clients prefix each tool's name with the server's key, and limit the total length. */
	private const MAX_KEY_LENGTH = 16;

	public static function key(): string {
		$name = strtolower( remove_accents( wp_specialchars_decode( get_bloginfo( 'name' ), ENT_QUOTES ) ) );
		$key  = trim( substr( ltrim( (string) preg_replace( '/[^a-z0-9]+/', '-', $name ), '-0..9' ), 0, self::MAX_KEY_LENGTH ), '-' );
		return '' === $key ? 'site' : $key;
	}

	/**
	 * Not escapeshellarg(), which quotes for the server's system and is often disabled. Double quotes are preferred,
	 * because Windows' cmd.exe knows no others.
	 */
	public static function command( string ...$words ): string {
		$quoted = static fn ( string $word ): string => match ( 1 ) {
			preg_match( '~^[\w:/.-]+$~D', $word )         => $word,
			preg_match( '~^[\w:/.=+@?& -]+$~D', $word )   => "\"{$word}\"",
			default                                       => "'" . str_replace( "'", "'\\''", $word ) . "'",
		};
		return implode( ' ', array_map( $quoted, $words ) );
	}

	/**
	 * @param array<string, mixed> $server
	 */
	public static function json( string $section, array $server ): string {
		return (string) wp_json_encode( [ $section => [ self::key() => $server ] ], JSON_PRETTY_PRINT | JSON_UNESCAPED_SLASHES );
	}

	/**
	 * @param array<string, string|array<array-key, string>> $server
	 */
	public static function toml( string $section, array $server ): string {
		return implode( "\n", [ "[{$section}." . self::key() . ']', ...self::toml_pairs( $server ) ] );
	}

	/**
	 * TOML writes a string or a list as JSON does.
	 *
	 * @param array<array-key, string|array<array-key, string>> $values
	 * @return list<string>
	 */
	private static function toml_pairs( array $values ): array {
		$pairs = [];
		foreach ( $values as $name => $value ) {
			$text    = is_array( $value ) && ! array_is_list( $value ) ? '{ ' . implode( ', ', self::toml_pairs( $value ) ) . ' }' : (string) wp_json_encode( $value, JSON_UNESCAPED_SLASHES | JSON_UNESCAPED_UNICODE );
			$pairs[] = "{$name} = {$text}";
		}
		return $pairs;
	}
}
