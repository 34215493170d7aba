<?php

declare( strict_types=1 );

namespace SeluBridge\Auth;

/**
 * How a call reached the site. The values are stored in the ledger.
 */
enum Channel: string {
	/** The site's own code, including wp-admin. */
	case Php       = 'php';
	case CoreRest  = 'core-rest';
	case ToolRoute = 'tool-route';
	case McpServer = 'mcp';
	/** The tool route, called by `selu-bridge mcp`. */
	case McpStdio  = 'mcp-stdio';
	/** The model behind the chat on the site's own page. */
	case Assistant = 'assistant';

	public function is_mcp(): bool {
		return self::McpServer === $this || self::McpStdio === $this;
	}
}
