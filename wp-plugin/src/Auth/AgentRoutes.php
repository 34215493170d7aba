<?php

declare( strict_types=1 );

namespace SeluBridge\Auth;

use SeluBridge\Support\Urls;

/**
 * The only routes that an agent's password or token opens.
 */
final class AgentRoutes {
	private const PATTERN = '~^/(mcp/selu-bridge|selu-bridge/v1/(tools|prompts|files)(/[^/]+)?)/?$~iD';

	public static function is_requested(): bool {
		return 1 === preg_match( self::PATTERN, Urls::exact_route() ?? '' );
	}
}
