<?php

declare( strict_types=1 );

namespace SeluBridge\Mcp;

use SeluBridge\Support\Failure;
use Throwable;
use WP\MCP\Core\Component;
use WP\MCP\Core\McpAdapter;
use WP\MCP\Core\McpServer;
use WP\McpSchema\Schemas;
use WP_Ability;

/**
 * Reads what the servers of every running copy of the MCP Adapter list, whatever its version and its classes' prefix.
 */
final class Servers {
	/**
	 * What the servers list, by ability. Ours is left out, because it is built only on its own route.
	 *
	 * @return array<string, array{routes: list<string>, ...}>
	 * @throws Failure If a server cannot be read, because a partial list would look complete.
	 */
	public static function listed(): array {
		$listed = [];
		/** @var McpAdapter $adapter Or a class like it. */
		foreach ( Adapter::started() as $adapter ) {
			$copy = Copy::of( $adapter::class );
			try {
				foreach ( $adapter->get_servers() as $server ) {
					$route = trim( $server->get_server_route_namespace(), '/' ) . '/' . trim( $server->get_server_route(), '/' );
					foreach ( Adapter::ROUTE === $route ? [] : self::components( $server, $route, $copy ) as $name => $entry ) {
						$listed[ $name ] = [ 'routes' => [ ...$listed[ $name ]['routes'] ?? [], "server:{$route}" ] ] + $entry;
					}
				}
			} catch ( Throwable $error ) {
				/* translators: 1: A version number, 2: An error message. */
				$message = sprintf( __( 'The servers of MCP Adapter %1$s cannot be read: %2$s', 'selu-bridge' ), "{$copy->version()} ({$copy->owner()})", $error->getMessage() );
				throw new Failure( 'internal_error', $message, 500 );
			}
		}
		return $listed;
	}

	/**
	 * A server's tools, resources and prompts, including those that are not abilities.
	 *
	 * @param McpServer $server Or a class like it.
	 * @return iterable<string, array<string, mixed>>
	 */
	private static function components( object $server, string $route, Copy $copy ): iterable {
		/** @var class-string<Schemas> $schemas */
		$schemas = str_replace( McpServer::class, Schemas::class, $server::class );
		// From 0.7 on, a list is for one version of the protocol.
		$for   = version_compare( $copy->version(), '0.7', '>=' ) ? [ $schemas::create()->forVersion( '2025-11-25' ) ] : [];
		$kinds = [ 'tool' => $server->get_tools( ...$for ), 'resource' => $server->get_resources( ...$for ), 'prompt' => $server->get_prompts( ...$for ) ];
		foreach ( $kinds as $kind => $entries ) {
			foreach ( $entries as $key => $entry ) {
				$fields = self::fields( $entry );
				yield self::ability( $entry, [ $server, "get_mcp_{$kind}" ], (string) $key ) ?? "{$route} {$kind} {$key}" => [
					'description'  => $fields['description'] ?? '',
					'input_schema' => (object) ( $fields['inputSchema'] ?? [] ),
				];
			}
		}
	}

	/**
	 * @param array{object, string} $find The server's method that looks the entry up. Before 0.5 there is none.
	 */
	private static function ability( object $entry, array $find, string $key ): ?string {
		if ( is_callable( $find ) ) {
			/** @var Component|null $component */
			$component = $find( $key );
			return $component?->get_adapter_meta()['ability'] ?? null;
		}
		$ability = method_exists( $entry, 'get_ability' ) ? $entry->get_ability() : null;
		return $ability instanceof WP_Ability ? $ability->get_name() : null;
	}

	/**
	 * @return array<array-key, mixed>
	 */
	private static function fields( object $entry ): array {
		return (array) match ( true ) {
			method_exists( $entry, 'to_array' ) => $entry->to_array(),
			method_exists( $entry, 'toArray' )  => $entry->toArray(),
			default                             => json_decode( (string) wp_json_encode( $entry ) ),
		};
	}
}
