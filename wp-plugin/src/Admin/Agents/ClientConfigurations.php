<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Agents;

use SeluBridge\Mcp\Adapter;
use SeluBridge\Pages\ClientFormats;
use SensitiveParameter;

/**
 * Builds the configuration that each MCP client needs to log in as one user.
 */
final class ClientConfigurations {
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
			'Claude Desktop' => [ sprintf( $add_to, 'claude_desktop_config.json' ) . $needs, ClientFormats::json( 'mcpServers', $this->stdio() ) ],
			'Codex'          => [ sprintf( $add_to, '~/.codex/config.toml' ) . $extra, ClientFormats::toml( 'mcp_servers', $this->server( 'url', 'http_headers' ) ) ],
			'Cursor'         => [ sprintf( $add_to, '~/.cursor/mcp.json' ) . $extra, ClientFormats::json( 'mcpServers', $this->server( 'url' ) ) ],
			'VS Code'        => [
				__( 'Run the command “MCP: Open User Configuration”, and add this.', 'selu-bridge' ) . $extra,
				ClientFormats::json( 'servers', [ 'type' => Adapter::is_usable() ? 'http' : 'stdio' ] + $this->server( 'url' ) ),
			],
			'Antigravity'    => [ sprintf( $add_to, 'mcp_config.json' ) . $extra, ClientFormats::json( 'mcpServers', $this->server( 'serverUrl' ) ) ],
		];
	}

	public function authorization(): string {
		return 'Basic ' . base64_encode( "{$this->login}:{$this->password}" );
	}

	private function command(): string {
		$words = Adapter::is_usable()
			? [ '--transport', 'http', ClientFormats::key(), rest_url( Adapter::ROUTE ), '--header', "Authorization: {$this->authorization()}" ]
			: [ ClientFormats::key(), '--env', "SELU_BRIDGE_WP_USER={$this->login}", '--env', "SELU_BRIDGE_WP_PASSWORD={$this->password}", '--', 'selu-bridge', 'mcp', '--site', home_url() ];
		return ClientFormats::command( 'claude', 'mcp', 'add', ...$words );
	}

	/**
	 * @return array<string, string|array<array-key, string>>
	 */
	private function server( string $url_key, string $headers_key = 'headers' ): array {
		return Adapter::is_usable() ? [ $url_key => rest_url( Adapter::ROUTE ), $headers_key => [ 'Authorization' => $this->authorization() ] ] : $this->stdio();
	}

	/**
	 * @return array<string, string|array<array-key, string>>
	 */
	private function stdio(): array {
		return [
			'command' => 'selu-bridge',
			'args'    => [ 'mcp', '--site', home_url() ],
			'env'     => [ 'SELU_BRIDGE_WP_USER' => $this->login, 'SELU_BRIDGE_WP_PASSWORD' => $this->password ],
		];
	}
}
