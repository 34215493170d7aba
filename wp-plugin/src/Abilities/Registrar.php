<?php

declare( strict_types=1 );

namespace SeluBridge\Abilities;

use SeluBridge\Calls\Call;
use SeluBridge\Catalog\Admission;
use SeluBridge\Catalog\Capability;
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
				self::register_category( $registered );
			}
		}
	}

	public static function register_abilities( WP_Abilities_Registry $registry ): void {
		// Such a filter must get the arguments that it knows.
		$is_filtered = false !== has_filter( 'wp_register_ability_args' );
		foreach ( Catalog::current()->callables as $name => $tool ) {
			if ( $registry->is_registered( $name ) ) {
				self::$taken[ $name ] = true;
			} elseif ( $tool->is_registrable() ) {
				$arguments  = self::arguments( $tool );
				$arguments += $is_filtered ? array_intersect_key( $tool->details(), [ 'input_schema' => true, 'output_schema' => true ] ) : [ 'tool' => $tool ];
				wp_register_ability( $name, $arguments );
			}
		}
	}

	public static function is_taken( Tool $tool ): bool {
		// Asking the registry makes it load.
		return wp_has_ability( $tool->ability ) && array_key_exists( $tool->ability, self::$taken );
	}

	/**
	 * Why a tool is not registered, whatever its exposure.
	 */
	public static function why_withheld( Tool $tool ): ?string {
		return self::is_taken( $tool ) ? __( 'Another plugin already has an ability of this name.', 'selu-bridge' ) : Admission::objection( $tool );
	}

	/**
	 * The tool behind an ability, if that ability is ours and registered.
	 */
	public static function tool_behind( string $ability ): ?Tool {
		$tool = Catalog::current()->callables[ $ability ] ?? null;
		return null !== $tool && wp_has_ability( $ability ) && ! self::is_taken( $tool ) ? $tool : null;
	}

	/**
	 * @return array<string, Tool> Every registered tool, by its MCP name.
	 */
	public static function by_mcp_name(): array {
		$tools = [];
		foreach ( Catalog::current()->callables as $ability => $tool ) {
			if ( null !== self::tool_behind( $ability ) ) {
				$tools[ $tool->definition['mcp_name'] ] = $tool;
			}
		}
		return $tools;
	}

	private static function register_category( Capability $capability ): void {
		[ 'category' => $category, 'label' => $label, 'description' => $description ] = $capability->definition;
		if ( ! wp_has_ability_category( $category ) ) {
			wp_register_ability_category( $category, [ 'label' => self::filled( $label ), 'description' => self::filled( $description ) ] );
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
			'label'               => self::filled( $tool->definition['label'] ),
			'description'         => self::filled( $tool->description() ),
			'category'            => $tool->capability->definition['category'],
			'permission_callback' => static fn (): bool|WP_Error => Call::permit( $name ),
			'execute_callback'    => static fn ( mixed $input = null ): array|WP_Error => Call::run( $name, $input ),
			// Any subscriber can read this, so roles stay out of it.
			'meta'                => [
				'annotations'  => $tool->definition['annotations'],
				'public'       => $is_released,
				'show_in_rest' => $is_released,
				'mcp'          => [ 'public' => $is_released ],
			],
		];
	}

	/**
	 * Core takes the text "0" for a missing one.
	 */
	private static function filled( string $text ): string {
		return '0' === $text ? '0.' : $text;
	}
}
