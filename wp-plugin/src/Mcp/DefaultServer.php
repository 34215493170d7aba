<?php

declare( strict_types=1 );

namespace SeluBridge\Mcp;

use SeluBridge\Abilities\OtherPlugins;
use SeluBridge\Abilities\Registrar;
use SeluBridge\Auth\Caller;
use SeluBridge\Calls\Gate;
use SeluBridge\Support\Urls;
use WP\MCP\Servers\DefaultServerFactory;

/**
 * What we change about the MCP Adapter's own server.
 */
final class DefaultServer {
	private const CONTENT_ROUTES = '~^(wp/v2|oembed|wc)/~';

	/**
	 * The adapter builds it on every REST request, and so has all tools registered. A request for
	 * WordPress's or WooCommerce's content has no use for it.
	 */
	public static function skip_if_unused(): void {
		if ( 1 === preg_match( self::CONTENT_ROUTES, Urls::normalized_route() ?? '' ) && ! OtherPlugins::use_abilities() ) {
			remove_action( 'mcp_adapter_init', [ DefaultServerFactory::class, 'create' ] );
		}
	}

	/**
	 * It lists abilities as the result of a tool. A user is shown only those of ours that they may run.
	 */
	public static function filter_discovery( mixed $result, mixed $_arguments = null, mixed $tool_name = null ): mixed {
		if ( 'mcp-adapter-discover-abilities' !== $tool_name || ! is_array( $result ) || ! is_array( $result['abilities'] ?? null ) ) {
			return $result;
		}
		$caller = Caller::agent_of( wp_get_current_user() );
		/** @var array{abilities: list<array{name: string}>} $result */
		$result['abilities'] = array_values(
			array_filter(
				$result['abilities'],
				static function ( array $entry ) use ( $caller ): bool {
					$tool = Registrar::registered_tool( (string) $entry['name'] );
					return null === $tool || Gate::offers( $caller, $tool );
				}
			)
		);
		return $result;
	}
}
