<?php

declare( strict_types=1 );

namespace SeluBridge\Abilities;

use SeluBridge\Auth\Caller;
use SeluBridge\Calls\Gate;
use SeluBridge\Catalog\Availability;
use SeluBridge\Catalog\CapabilityDefinition;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Exposure;
use SeluBridge\Catalog\Tool;
use WP_Abilities_Registry;
use WP_Error;

/**
 * Registers an ability for each tool of the stored catalog.
 */
final class Registrar {
	/** @var array<string, true> Names that another plugin registered first. */
	private static array $taken = [];

	public static function register_categories(): void {
		$registered = null;
		foreach ( Catalog::current()->callables as $tool ) {
			if ( $tool->capability !== $registered ) {
				$registered = $tool->capability;
				self::register_category( $registered->definition );
			}
		}
	}

	public static function register_abilities( WP_Abilities_Registry $registry ): void {
		// Another plugin's filter expects core's usual arguments, so then the schemas are unpacked.
		$is_filtered = false !== has_filter( 'wp_register_ability_args' );
		foreach ( Catalog::current()->callables as $name => $tool ) {
			if ( $registry->is_registered( $name ) ) {
				self::$taken[ $name ] = true;
			} elseif ( $tool->is_registrable() ) {
				$arguments  = self::arguments( $tool );
				$arguments += $is_filtered ? [ 'input_schema' => $tool->details()->input_schema, 'output_schema' => $tool->details()->output_schema ] : [ 'tool' => $tool ];
				wp_register_ability( $name, $arguments );
			}
		}
	}

	public static function is_taken( Tool $tool ): bool {
		// wp_has_ability() loads the registry, which fills $taken.
		return wp_has_ability( $tool->ability ) && array_key_exists( $tool->ability, self::$taken );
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
		$tool = Catalog::current()->callables[ $ability ] ?? null;
		return null !== $tool && wp_has_ability( $ability ) && ! self::is_taken( $tool ) ? $tool : null;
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

	private static function register_category( CapabilityDefinition $capability ): void {
		if ( ! wp_has_ability_category( $capability->category ) ) {
			wp_register_ability_category( $capability->category, [ 'label' => self::not_empty( $capability->label ), 'description' => self::not_empty( $capability->description ) ] );
		}
	}

	/**
	 * @return array<string, mixed>
	 */
	private static function arguments( Tool $tool ): array {
		$name        = $tool->ability;
		$is_released = Exposure::Released === $tool->exposure;
		return [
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
