<?php

declare( strict_types=1 );

namespace SeluBridge\Pages;

use SeluBridge\Admin\Ui\Assets;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Auth\SignIn;
use SeluBridge\OAuth\Addresses;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\NoCache;

/**
 * The block selu-bridge/connect, which tells a customer how to connect their own agent. It is the same for all visitors,
 * so a page with it can be cached.
 */
final class ConnectBlock {

	public const NAME = 'selu-bridge/connect';

	public static function render(): string {
		$attributes = get_block_wrapper_attributes();
		Assets::enqueue_style( 'connect' );
		ob_start();
		Addresses::are_usable() ? self::print_steps() : self::print_unavailable();
		self::print_agents();
		return "<div {$attributes}>" . (string) ob_get_clean() . '</div>';
	}

	private static function print_unavailable(): void {
		Text::paragraph( __( 'You cannot connect an agent to this site at the moment.', 'selu-bridge' ) );
		if ( current_user_can( 'manage_options' ) ) {
			Frame::link( AdminPage::SignIn->url(), __( 'Set up customer sign-in', 'selu-bridge' ) );
		}
	}

	private static function print_steps(): void {
		Assets::enqueue_script( 'connect' );
		Text::paragraph( __( 'Give this address to your AI agent. It then opens a page on which you sign in and agree.', 'selu-bridge' ) );
		self::print_copyable( Addresses::resource(), __( 'Copy the address', 'selu-bridge' ) );
		foreach ( self::clients( ClientFormats::key(), Addresses::resource() ) as $client => [ $steps, $text ] ) {
			printf( '<details><summary>%s</summary>', esc_html( $client ) );
			Text::paragraph( $steps );
			if ( '' !== $text ) {
				self::print_copyable( $text, __( 'Copy', 'selu-bridge' ) );
			}
			echo '</details>';
		}
	}

	/**
	 * @return array<string, array{string, string}> The steps and what to copy, by client.
	 */
	private static function clients( string $key, string $url ): array {
		$terminal = __( 'Run this in a terminal.', 'selu-bridge' );
		/* translators: %s: A file's name. */
		$add_to = __( 'Add this to %s. Then sign in from the program’s list of MCP servers.', 'selu-bridge' );
		// Listing makes Claude Code contact the site. Without that, its login fails where the host keeps /.well-known/.
		$claude = [ ClientFormats::command( 'claude', 'mcp', 'add', '--transport', 'http', $key, $url ), 'claude mcp list', "claude mcp login {$key}" ];
		return [
			'Claude'      => [ __( 'Open Settings → Connectors, and choose “Add custom connector”. Paste the address, add it, and choose “Connect”.', 'selu-bridge' ), '' ],
			'ChatGPT'     => [ __( 'Open Settings → Apps, and switch on developer mode in the advanced settings. Create an app with this address, and choose OAuth.', 'selu-bridge' ), '' ],
			'Claude Code' => [ $terminal, implode( "\n", $claude ) ],
			'Codex'       => [ $terminal, ClientFormats::command( 'codex', 'mcp', 'add', $key, '--url', $url ) ],
			'Cursor'      => [ sprintf( $add_to, '~/.cursor/mcp.json' ), ClientFormats::json( 'mcpServers', [ 'url' => $url ] ) ],
			'VS Code'     => [ __( 'Run the command “MCP: Add Server”, choose HTTP, and paste the address.', 'selu-bridge' ), '' ],
			'Antigravity' => [ sprintf( $add_to, 'mcp_config.json' ), ClientFormats::json( 'mcpServers', [ 'serverUrl' => $url ] ) ],
		];
	}

	/**
	 * The script shows the button.
	 */
	private static function print_copyable( string $text, string $button ): void {
		printf(
			'<div class="selu-bridge-copyable"><pre><code>%s</code></pre><button type="button" class="wp-element-button" data-copied="%s" hidden>%s</button><span role="status"></span></div>',
			esc_textarea( $text ),
			esc_attr__( 'Copied.', 'selu-bridge' ),
			esc_html( $button )
		);
	}

	/**
	 * A user's own list goes only into a page for their browser. Other renderings, such as a search index's, may be kept
	 * and shown to others.
	 */
	private static function print_agents(): void {
		$here = is_singular() ? (string) get_permalink( get_queried_object_id() ) : home_url( '/' );
		if ( 0 === did_action( 'template_redirect' ) || is_feed() || ! Frame::is_logged_in() ) {
			if ( SignIn::is_on() ) {
				Frame::link( SignIn::login_url( $here ), __( 'Sign in to see or disconnect your agents', 'selu-bridge' ) );
			}
			return;
		}
		NoCache::mark();
		printf( '<h3>%s</h3>', esc_html( OwnAgents::title() ) );
		OwnAgents::render( $here, 'wp-element-button' );
	}
}
