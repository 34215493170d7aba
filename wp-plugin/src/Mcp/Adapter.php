<?php

declare( strict_types=1 );

namespace SeluBridge\Mcp;

use SeluBridge\Abilities\Registrar;
use SeluBridge\Auth\Caller;
use SeluBridge\Calls\Gate;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Tool;
use SeluBridge\Json\Reader;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Urls;
use Throwable;
use WP\MCP\Core\McpAdapter;
use WP\MCP\Domain\Prompts\McpPrompt;
use WP\MCP\Transport\HttpTransport;
use WP_Ability;
use WP_REST_Server;

use const SeluBridge\VERSION;

/**
 * Creates our server on the official MCP Adapter, and filters our tools on its other servers. It uses only what
 * versions 0.6 and 0.7 have in common. Their list entries are of different classes, so the filters only read an entry's
 * name and never build one.
 *
 * The adapter's hooks are global. Another plugin's copy fires them too, with its own classes, so they take any type.
 */
final class Adapter {
	public const ROUTE          = 'mcp/selu-bridge';
	public const OLDEST_VERSION = '0.6.0';

	/** @var array<int, object> */
	private static array $started = [];

	/**
	 * The oldest version that is loaded, which can be a copy inside another plugin.
	 */
	public static function version(): ?string {
		return ( Copy::loaded()[0] ?? null )?->version();
	}

	/**
	 * Whether the official class names all lead to one version, and that is new enough.
	 */
	public static function is_usable(): bool {
		$versions = array_unique( array_map( static fn ( Copy $copy ): string => $copy->version(), Copy::loaded() ) );
		return 1 === count( $versions ) && version_compare( $versions[0], self::OLDEST_VERSION, '>=' );
	}

	/**
	 * @return list<object> The main object of each copy that has started, including those with prefixed classes.
	 */
	public static function started(): array {
		return array_values( self::$started );
	}

	public static function has_started(): bool {
		return [] !== array_filter( self::$started, static fn ( object $adapter ): bool => $adapter instanceof McpAdapter );
	}

	public static function create_server( mixed $adapter = null ): void {
		if ( is_object( $adapter ) ) {
			self::$started[ spl_object_id( $adapter ) ] = $adapter;
		}
		if ( ! $adapter instanceof McpAdapter || ! self::is_usable() ) {
			OldServers::watch();
		} elseif ( self::is_wanted() ) {
			try {
				self::add_server_to( $adapter );
			} catch ( Throwable $error ) {
				// Uncaught, it would take the REST index down too.
				error_log( "Selu Bridge could not create its MCP server: {$error}" );
			}
		}
	}

	private static function add_server_to( McpAdapter $adapter ): void {
		$called    = self::called_tool();
		$abilities = array_column( Tool::released( $called ?? Registrar::by_mcp_name() ), 'ability' );
		// Makes WordPress determine the user again, as it would a moment later. Application passwords are accepted only
		// from this point of a REST request.
		if ( ! is_user_logged_in() ) {
			$GLOBALS['current_user'] = null;
		}
		[ $instructions, $prompts ] = null === $called ? [ Prompts::instructions(), self::prompts() ] : [ '', [] ];
		// Any logged-in user, as on our own routes: the gate decides the rest.
		$adapter->create_server( 'selu-bridge', 'mcp', 'selu-bridge', 'Selu Bridge', $instructions, VERSION, [ HttpTransport::class ], null, null, $abilities, [], $prompts, is_user_logged_in( ... ) );
	}

	/**
	 * @return list<mixed>
	 */
	private static function prompts(): array {
		return array_map(
			static fn ( array $prompt ): mixed => McpPrompt::fromArray(
				$prompt + [
					'handler'    => static fn ( array $arguments ): mixed => Failure::caught( static fn (): array => Prompts::prompt( $prompt['name'], $arguments ) ),
					'permission' => is_user_logged_in( ... ),
				]
			),
			Prompts::prompts()
		);
	}

	public static function name_tool( mixed $name, mixed $ability = null ): mixed {
		return $ability instanceof WP_Ability ? Registrar::registered_tool( $ability->get_name() )?->definition->mcp_name ?? $name : $name;
	}

	/**
	 * On every server, a user is shown only those of our tools that they may run.
	 */
	public static function filter_list( mixed $entries ): mixed {
		if ( ! is_array( $entries ) ) {
			return $entries;
		}
		$caller = Caller::agent_of( wp_get_current_user() );
		$ours   = Registrar::by_mcp_name();
		return array_values(
			array_filter(
				$entries,
				static function ( mixed $entry ) use ( $caller, $ours ): bool {
					$tool = is_object( $entry ) && method_exists( $entry, 'getName' ) ? $ours[ (string) $entry->getName() ] ?? null : null;
					return null === $tool || Gate::offers( $caller, $tool );
				}
			)
		);
	}

	/**
	 * Whether this request needs our server. The adapter starts on every REST request, and each tool costs time.
	 */
	private static function is_wanted(): bool {
		return 'cli' === PHP_SAPI || in_array( Urls::normalized_route(), [ self::ROUTE, 'mcp', '' ], true );
	}

	/**
	 * @return list<Tool>|null The one tool that this request calls, if any. The server then needs nothing else.
	 */
	private static function called_tool(): ?array {
		$body    = 'cli' === PHP_SAPI ? '' : WP_REST_Server::get_raw_data();
		$message = Reader::fits_in_memory( $body ) ? (array) json_decode( $body, true ) : [];
		$tool    = 'tools/call' === ( $message['method'] ?? null ) ? Catalog::current()->by_mcp_name( ( (array) ( $message['params'] ?? [] ) )['name'] ?? null ) : null;
		return null === $tool || null === Registrar::registered_tool( $tool->ability ) ? null : [ $tool ];
	}
}
