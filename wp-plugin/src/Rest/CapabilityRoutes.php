<?php

declare( strict_types=1 );

namespace SeluBridge\Rest;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Configuration\CapabilitySettings;
use SeluBridge\Configuration\Hosts;
use SeluBridge\Configuration\Pins;
use SeluBridge\Configuration\SettingsChange;
use SeluBridge\Configuration\StoredData;
use SeluBridge\Configuration\ToolRules;
use SeluBridge\Configuration\Versions;
use SeluBridge\Sidecar\Packages;
use SeluBridge\Support\Validate;
use WP_REST_Request;

/**
 * The administrator's routes for capabilities, and for the progress of a package's installation.
 */
final class CapabilityRoutes {
	private const GOING_BACK = [ 'restore_data' => [ 'type' => 'boolean', 'description' => 'Whether the data is put back as the earlier version left it, which drops all that was stored since.' ] ];
	public static function register(): void {
		Route::for_administrators( 'GET', '/capabilities', static fn (): array => [ 'capabilities' => array_values( array_map( self::describe( ... ), Catalog::current()->capabilities ) ) ] );
		self::add_change( 'grant', ToolRules::grant( ... ) );
		self::add_change( 'accept', Versions::accept( ... ) );
		self::add_change( 'go-back', self::go_back( ... ), self::GOING_BACK );
		self::add_change( 'follow', static fn ( Capability $capability, array $body ) => Pins::follow( $capability, $body['follow'] ?? null ), [ 'follow' => Pins::FOLLOW ] );
		self::add_change( 'hosts', Hosts::change( ... ), Hosts::FIELDS );
		// The keys of these two bodies come from the capability's manifest.
		self::add_change( 'settings', self::change_settings( ... ), [] );
		self::add_change( 'credentials', static fn ( Capability $capability, array $body ) => $capability->site_credentials()->change( $body ), [] );

		$job = static fn ( WP_REST_Request $request ): array => Packages::job( Route::name( $request ) );
		Route::for_administrators( 'GET', '/package-jobs/(?P<name>[\w-]+)', $job, Route::text( 'name', 'The installation job’s id.' ) );
	}

	/**
	 * @param array<array-key, mixed> $values
	 * @return array{warnings: list<string>}
	 */
	private static function change_settings( Capability $capability, array $values ): array {
		$change = SettingsChange::checked( $capability, $values );
		$change->store();
		return [ 'warnings' => $change->finish() ];
	}

	/**
	 * @param array<array-key, mixed> $body
	 */
	private static function go_back( Capability $capability, array $body ): void {
		Validate::fields( $body, self::GOING_BACK );
		Versions::use( Versions::review_going_back( $capability ), true === ( $body['restore_data'] ?? false ) ? StoredData::Restore : StoredData::Keep );
	}

	/**
	 * Adds a route that changes one capability and answers with its new state.
	 *
	 * @param callable(Capability, array<array-key, mixed>): mixed $change It may return more for the answer.
	 * @param array<string, array<string, mixed>>|null             $fields Null if the route takes no body.
	 */
	private static function add_change( string $action, callable $change, ?array $fields = null ): void {
		$handler = static function ( WP_REST_Request $request ) use ( $change, $fields ): array {
			$more = $change( Catalog::current()->capability( Route::name( $request ) ), null === $fields ? [] : Route::body( $request ) );
			return self::describe( Catalog::current()->capability( Route::name( $request ) ) ) + (array) $more;
		};
		Route::for_administrators( 'POST', "/capabilities/(?P<name>[^/]+)/{$action}", $handler, Route::text( 'name', 'The capability’s id.' ) + ( $fields ?? [] ) );
	}

	/**
	 * @return array<string, mixed>
	 */
	public static function describe( Capability $capability ): array {
		return [
			'id'          => $capability->definition->id,
			'label'       => $capability->definition->label,
			'requests'    => $capability->definition->requests,
			'granted'     => $capability->is_granted(),
			'follow'      => $capability->follows(),
			'version'     => $capability->definition->version,
			'update'      => $capability->definition->update,
			'previous'    => $capability->definition->previous,
			'differences' => Pins::differences( $capability ),
			'settings'    => (object) CapabilitySettings::of( $capability ),
			'hosts'       => Hosts::of( $capability ),
			'credentials' => $capability->site_credentials()->describe(),
		];
	}
}
