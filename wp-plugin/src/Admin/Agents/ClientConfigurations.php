<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Agents;

use SeluBridge\Mcp\Adapter;
use SensitiveParameter;

/**
 * Builds the configuration that each MCP client needs to log in as one user.
 */
final class ClientConfigurations {
	/** Clients prefix each tool's name with the server's key, and limit the total length. */
	private const MAX_KEY_LENGTH = 16;

	public function __construct( public readonly string $login, #[SensitiveParameter] public readonly string $password ) {
	}

	/**
	 * @return array<string, array{string, string}> Where it goes and what to copy, by client.
	 */
	public function all(): array {
		/* translators: %s: A file's name. */
		$add_to = __( 'Add this to %s.', 'selu-bridge' );
		$needs  = ' ' . __( 'The program selu-bridge must be installed on that computer; give its full path as the command if it is not found.', 'selu-bridge' );
		$extra  = Adapter::is_usable() ? '' : $needs;
		return [
			'Claude Code'    => [ __( 'Run this in a terminal.', 'selu-bridge' ) . $extra, $this->command() ],
			'Claude Desktop' => [ sprintf( $add_to, 'claude_desktop_config.json' ) . $needs, self::file( 'mcpServers', $this->stdio() ) ],
			'Cursor'         => [ sprintf( $add_to, '~/.cursor/mcp.json' ) . $extra, self::file( 'mcpServers', $this->server( 'url' ) ) ],
			'VS Code'        => [
				__( 'Run the command “MCP: Open User Configuration”, and add this.', 'selu-bridge' ) . $extra,
				self::file( 'servers', [ 'type' => Adapter::is_usable() ? 'http' : 'stdio' ] + $this->server( 'url' ) ),
			],
			'Gemini CLI'     => [ sprintf( $add_to, '~/.gemini/settings.json' ) . $extra, self::file( 'mcpServers', $this->server( 'httpUrl' ) ) ],
		];
	}

	public function authorization(): string {
		return 'Basic ' . base64_encode( "{$this->login}:{$this->password}" );
	}

	private function command(): string {
		$words = Adapter::is_usable()
			? [ '--transport', 'http', self::key(), rest_url( Adapter::ROUTE ), '--header', "Authorization: {$this->authorization()}" ]
			: [ self::key(), '--env', "SELU_BRIDGE_WP_USER={$this->login}", '--env', "SELU_BRIDGE_WP_PASSWORD={$this->password}", '--', 'selu-bridge', 'mcp', '--site', home_url() ];
		// Not escapeshellarg(), which quotes for the server's system and is often disabled.
		$quoted = static fn ( string $word ): string => 1 === preg_match( '/^[\w-]+$/D', $word ) ? $word : "'" . str_replace( "'", "'\\''", $word ) . "'";
		return 'claude mcp add ' . implode( ' ', array_map( $quoted, $words ) );
	}

	/**
	 * @return array<string, mixed>
	 */
	private function server( string $url_key ): array {
		return Adapter::is_usable() ? [ $url_key => rest_url( Adapter::ROUTE ), 'headers' => [ 'Authorization' => $this->authorization() ] ] : $this->stdio();
	}

	/**
	 * @return array<string, mixed>
	 */
	private function stdio(): array {
		return [
			'command' => 'selu-bridge',
			'args'    => [ 'mcp', '--site', home_url() ],
			'env'     => [ 'SELU_BRIDGE_WP_USER' => $this->login, 'SELU_BRIDGE_WP_PASSWORD' => $this->password ],
		];
	}

	/**
	 * @param array<string, mixed> $server
	 */
	private static function file( string $section, array $server ): string {
		return (string) wp_json_encode( [ $section => [ self::key() => $server ] ], JSON_PRETTY_PRINT | JSON_UNESCAPED_SLASHES );
	}

	private static function key(): string {
		$name = strtolower( remove_accents( wp_specialchars_decode( get_bloginfo( 'name' ), ENT_QUOTES ) ) );
		$key  = trim( substr( ltrim( (string) preg_replace( '/[^a-z0-9]+/', '-', $name ), '-0..9' ), 0, self::MAX_KEY_LENGTH ), '-' );
		return '' === $key ? 'site' : $key;
	}
}
