<?php

declare( strict_types=1 );

namespace SeluBridge\Rest;

use SeluBridge\Abilities\Registrar;
use SeluBridge\Mcp\Adapter;
use SeluBridge\Support\Failure;
use Throwable;
use WP\MCP\Core\McpAdapter;
use WP\MCP\Core\McpServer;
use WP\McpSchema\Schemas;
use WP_Ability;

/**
 * The route for `selu-bridge surface`. It reports what the abilities registry and the adapter's servers really expose,
 * regardless of our stored rules.
 */
final class SurfaceRoutes {
	public static function register(): void {
		Route::for_administrators( 'GET', '/surface', self::read( ... ) );
	}

	/**
	 * @return array<string, mixed>
	 */
	private static function read(): array {
		$listed = self::listed();
		$ours   = [];
		$others = [];
		foreach ( wp_get_abilities() as $ability ) {
			$name  = $ability->get_name();
			$entry = self::describe( $ability, $listed[ $name ]['routes'] ?? [] );
			unset( $listed[ $name ] );
			if ( null !== Registrar::registered_tool( $name ) ) {
				$ours[ $name ] = $entry;
			} elseif ( [] !== $entry['routes'] ) {
				$others[ $name ] = $entry;
			}
		}
		return [
			'ours'      => (object) $ours,
			'others'    => (object) ( $others + $listed ),
			'addresses' => [ home_url(), site_url() ],
		];
	}

	/**
	 * @param list<string> $servers
	 * @return array{routes: list<string>, ...}
	 */
	private static function describe( WP_Ability $ability, array $servers ): array {
		$meta = $ability->get_meta();
		$mcp  = $meta['mcp'] ?? [];
		$open = [
			'rest'       => boolval( $meta['show_in_rest'] ?? false ),
			'mcp-public' => is_array( $mcp ) && boolval( $mcp['public'] ?? ( true === ( $meta['public'] ?? false ) ) ),
		];
		sort( $servers );
		return [
			'label'         => $ability->get_label(),
			'description'   => $ability->get_description(),
			'input_schema'  => (object) $ability->get_input_schema(),
			'output_schema' => (object) $ability->get_output_schema(),
			'annotations'   => (object) ( $meta['annotations'] ?? [] ),
			'routes'        => [ ...array_keys( array_filter( $open ) ), ...array_unique( $servers ) ],
		];
	}

	/**
	 * What the adapter's servers list, by ability. Ours is left out, because it is built only on its own route.
	 *
	 * @return array<string, array{routes: list<string>, ...}>
	 * @throws Failure If a server cannot be read, because a partial list would look complete.
	 */
	private static function listed(): array {
		if ( null === Adapter::version() ) {
			return [];
		}
		$listed = [];
		try {
			foreach ( McpAdapter::instance()->get_servers() as $server ) {
				$route = trim( $server->get_server_route_namespace(), '/' ) . '/' . trim( $server->get_server_route(), '/' );
				foreach ( Adapter::ROUTE === $route ? [] : self::components( $server, $route ) as $name => $entry ) {
					$listed[ $name ] = [ 'routes' => [ ...$listed[ $name ]['routes'] ?? [], "server:{$route}" ] ] + $entry;
				}
			}
		} catch ( Throwable $error ) {
			/* translators: 1: A version number, 2: An error message. */
			$message = sprintf( __( 'The servers of MCP Adapter %1$s cannot be read: %2$s', 'selu-bridge' ), (string) Adapter::version(), $error->getMessage() );
			throw new Failure( 'internal_error', $message, 500 );
		}
		return $listed;
	}

	/**
	 * A server's tools, resources and prompts, including those that are not abilities.
	 *
	 * @return iterable<string, array<string, mixed>>
	 */
	private static function components( McpServer $server, string $route ): iterable {
		// From 0.7 on, a list is for one version of the protocol.
		$for   = version_compare( (string) Adapter::version(), '0.7', '>=' ) ? [ Schemas::create()->forVersion( '2025-11-25' ) ] : [];
		$kinds = [
			'tool'     => [ $server->get_tools( ...$for ), $server->get_mcp_tool( ... ) ],
			'resource' => [ $server->get_resources( ...$for ), $server->get_mcp_resource( ... ) ],
			'prompt'   => [ $server->get_prompts( ...$for ), $server->get_mcp_prompt( ... ) ],
		];
		foreach ( $kinds as $kind => [ $entries, $find ] ) {
			foreach ( $entries as $key => $entry ) {
				$ability = $find( (string) $key )?->get_adapter_meta()['ability'] ?? null;
				$fields  = (array) ( method_exists( $entry, 'toArray' ) ? $entry->toArray() : json_decode( (string) wp_json_encode( $entry ) ) );
				yield (string) ( $ability ?? "{$route} {$kind} {$key}" ) => [
					'description'  => $fields['description'] ?? '',
					'input_schema' => (object) ( $fields['inputSchema'] ?? [] ),
				];
			}
		}
	}
}
