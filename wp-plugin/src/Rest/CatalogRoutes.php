<?php

declare( strict_types=1 );

namespace SeluBridge\Rest;

use SeluBridge\Abilities\Registrar;
use SeluBridge\Catalog\AssistantUse;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Tool;
use SeluBridge\Configuration\DescriptionAdvice;
use SeluBridge\Configuration\Sync;
use SeluBridge\Configuration\ToolRules;
use SeluBridge\Sidecar\Connection;
use WP_REST_Request;

/**
 * The administrator's routes for syncing and for each tool's rule.
 */
final class CatalogRoutes {
	public static function register(): void {
		$name = Route::text( 'name', 'The ability’s name.' );
		Route::for_administrators( 'POST', '/sync', static fn (): array => self::listing( Sync::from( Connection::current() ) ) );
		Route::for_administrators( 'GET', '/abilities', static fn (): array => self::listing( Catalog::current() ) );
		Route::for_administrators( 'POST', '/abilities/(?P<name>[^/]+/[^/]+)', self::change_tool( ... ), $name + ToolRules::FIELDS );
		Route::for_administrators( 'POST', '/advice/(?P<name>[^/]+/[^/]+)', self::advise( ... ), $name + [ 'description' => ToolRules::FIELDS['description'] ] );
	}

	/**
	 * @return array<string, mixed>
	 */
	private static function change_tool( WP_REST_Request $request ): array {
		ToolRules::change_tool( Catalog::current()->tool( Route::name( $request ) ), Route::body( $request ) );
		return self::describe( Catalog::current()->tool( Route::name( $request ) ) );
	}

	/**
	 * @return array{lines: list<mixed>}
	 */
	private static function advise( WP_REST_Request $request ): array {
		return [ 'lines' => DescriptionAdvice::checked( Catalog::current()->tool( Route::name( $request ) ), Route::body( $request )['description'] ?? null ) ];
	}

	/**
	 * @return array<string, mixed>
	 */
	private static function listing( Catalog $catalog ): array {
		return [
			'abilities' => array_values( array_map( self::describe( ... ), $catalog->tools ) ),
			'problems'  => $catalog->stored['problems'] ?? [],
			'runtime'   => $catalog->stored['runtime'] ?? null,
		];
	}

	/**
	 * @return array<string, mixed>
	 */
	public static function describe( Tool $tool ): array {
		return [
			'name'                => $tool->ability,
			'mcp_name'            => $tool->definition->mcp_name,
			'capability'          => $tool->capability->definition->id,
			'label'               => $tool->definition->label,
			'description'         => $tool->description(),
			'annotations'         => $tool->definition->annotations,
			'exposure'            => $tool->exposure->value,
			'roles'               => $tool->roles,
			'suggested_roles'     => $tool->suggested_roles(),
			'confirm'             => $tool->confirm->value,
			'rate_limit'          => $tool->rate_limit(),
			'deduplicate_seconds' => $tool->repeat_seconds(),
			'email_staff'         => $tool->emails_staff(),
			'assistant'           => AssistantUse::of( $tool )->value,
			'granted'             => $tool->capability->is_granted(),
			'held'                => $tool->is_held(),
			'withheld'            => Registrar::why_withheld( $tool ),
		];
	}
}
