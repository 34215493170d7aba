<?php

declare( strict_types=1 );

namespace SeluBridge\Rest;

use SeluBridge\Abilities\Registrar;
use SeluBridge\Mcp\Servers;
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
		$listed = Servers::listed();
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
}
