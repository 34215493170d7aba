<?php

declare( strict_types=1 );

namespace SeluBridge\Abilities;

use SeluBridge\Auth\Caller;
use SeluBridge\Calls\Gate;
use SeluBridge\Catalog\Availability;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Exposure;
use SeluBridge\Catalog\GetCallTool;
use SeluBridge\Catalog\Tool;
use SeluBridge\Support\Urls;
use WP_Abilities_Registry;
use WP_Error;

/**
 * Registers an ability for each tool of the stored catalog.
 *
 * With many tools, that takes longer than a call. So a request for a call registers each only when we need it, unless
 * another plugin might ask for them.
 */
final class Registrar {
	/** As in hooks.php. */
	public const PRIORITY = 1000;

	private const CALL_ROUTES  = '~^(mcp/selu-bridge$|selu-bridge/v1/tools/|wp-abilities/v\d+/abilities/.+/run$)~D';
	private const MOST_AT_ONCE = 100;

	/** The catalog as it was when the registry was first used. */
	private static ?Catalog $catalog = null;
	/** @var array<string, bool> For each name that was tried, whether another plugin registered it first. */
	private static array $taken = [];

	public static function register_categories(): void {
		$used = array_filter( Catalog::current()->stored['capabilities'] ?? [], static fn ( array $capability ): bool => [] !== $capability['tools'] );
		foreach ( [] === $used ? [] : [ ...$used, GetCallTool::capability() ] as $capability ) {
			if ( ! wp_has_ability_category( $capability['category'] ) ) {
				wp_register_ability_category( $capability['category'], [ 'label' => self::not_empty( $capability['label'] ), 'description' => self::not_empty( $capability['description'] ) ] );
			}
		}
	}

	public static function register_abilities(): void {
		self::$catalog = Catalog::current();
		self::$taken   = [];
		if ( self::$catalog->count_tools() <= self::MOST_AT_ONCE || 1 !== preg_match( self::CALL_ROUTES, Urls::normalized_route() ?? '' ) || OtherPlugins::use_abilities() ) {
			self::register_all();
		}
	}

	public static function register_all(): void {
		array_map( self::register( ... ), array_keys( Catalog::current()->callables ) );
	}

	public static function is_taken( Tool $tool ): bool {
		self::register( $tool->ability );
		return self::$taken[ $tool->ability ] ?? false;
	}

	/**
	 * Why a tool is not registered, whatever its exposure.
	 */
	public static function why_withheld( Tool $tool ): ?string {
		return self::is_taken( $tool ) ? __( 'Another plugin already has an ability of this name.', 'selu-bridge' ) : Availability::why_unavailable( $tool );
	}

	/**
	 * The tool behind an ability, if that ability is ours and registered.
	 */
	public static function registered_tool( string $ability ): ?Tool {
		$tool = Catalog::current()->by_ability( $ability );
		return null !== $tool && ! self::is_taken( $tool ) && wp_has_ability( $ability ) ? $tool : null;
	}

	/**
	 * Runs a tool through its ability, so that core's hooks fire. For one that is not registered, the gate says why.
	 */
	public static function execute( Tool $tool, mixed $input ): mixed {
		return null === self::registered_tool( $tool->ability ) ? Ability::run( $tool->ability, $input ) : wp_get_ability( $tool->ability )?->execute( $input );
	}

	/**
	 * @return array<string, Tool> The tools that the caller's agent is offered, by their MCP names.
	 */
	public static function offered_to( Caller $caller ): array {
		return array_filter( self::by_mcp_name(), static fn ( Tool $tool ): bool => Gate::offers( $caller, $tool ) );
	}

	/**
	 * @return array<string, Tool> Every registered tool, by its MCP name.
	 */
	public static function by_mcp_name(): array {
		$tools = [];
		foreach ( Catalog::current()->callables as $ability => $tool ) {
			if ( null !== self::registered_tool( $ability ) ) {
				$tools[ $tool->definition->mcp_name ] = $tool;
			}
		}
		return $tools;
	}

	private static function register( string $name ): void {
		// Its first use runs register_abilities().
		$registry = WP_Abilities_Registry::get_instance();
		$tool     = array_key_exists( $name, self::$taken ) ? null : self::$catalog?->by_ability( $name );
		if ( null === $tool || null === $registry ) {
			return;
		}
		self::$taken[ $name ] = $registry->is_registered( $name );
		if ( ! self::$taken[ $name ] && $tool->is_registrable() ) {
			// wp_register_ability() works only during its action.
			$registry->register( $name, self::arguments( $tool ) );
		}
	}

	/**
	 * @return array<string, mixed>
	 */
	private static function arguments( Tool $tool ): array {
		$name        = $tool->ability;
		$is_released = Exposure::Released === $tool->exposure;
		// Another plugin's filter expects core's usual arguments, so then the schemas are unpacked.
		$schemas = false === has_filter( 'wp_register_ability_args' ) ? [ 'tool' => $tool ] : [ 'input_schema' => $tool->details()->input_schema, 'output_schema' => $tool->details()->output_schema ];
		return $schemas + [
			'ability_class'       => Ability::class,
			'label'               => self::not_empty( $tool->definition->label ),
			'description'         => self::not_empty( $tool->description() ),
			'category'            => $tool->capability->definition->category,
			'permission_callback' => static fn (): bool|WP_Error => Ability::is_permitted( $name ),
			'execute_callback'    => static fn ( mixed $input = null ): array|WP_Error => Ability::run( $name, $input ),
			// Any subscriber can read this, so roles stay out of it.
			'meta'                => [
				'annotations'  => $tool->definition->annotations,
				'public'       => $is_released,
				'show_in_rest' => $is_released,
				'mcp'          => [ 'public' => $is_released ],
			],
		];
	}

	/**
	 * Core treats the text "0" as missing.
	 */
	private static function not_empty( string $text ): string {
		return '0' === $text ? '0.' : $text;
	}
}
