<?php

declare( strict_types=1 );

namespace SeluBridge\Mcp;

use SeluBridge\Calls\Gate;
use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Failure;
use SeluBridge\Rest;
use WP_REST_Request;

/**
 * Capabilities' prompt.md, as server instructions and as prompts. A user's agent gets it only for
 * capabilities of which it is offered a tool.
 */
final class Guidance {
	public static function register(): void {
		Rest::for_users( 'GET', '/prompts', static fn (): array => [ 'instructions' => self::instructions(), 'prompts' => self::prompts() ] );
		Rest::for_users( 'POST', '/prompts/(?P<name>[^/]+)', static fn ( WP_REST_Request $request ): array => self::prompt( Rest::name( $request ), Rest::body( $request ) ) );
	}

	public static function instructions(): string {
		$parts = [ __( 'These are the tools that this WordPress site has released to you.', 'selu-bridge' ) ];
		foreach ( self::offered() as $name => $capability ) {
			$parts[] = "# {$capability->definition['label']} ({$name})";
			$parts[] = trim( $capability->definition['prompt'] );
		}
		return implode( "\n\n", $parts );
	}

	/**
	 * @return list<array{name: string, title: string, description: string, arguments: list<array<string, mixed>>}>
	 */
	public static function prompts(): array {
		$prompts = [];
		foreach ( self::offered() as $name => $capability ) {
			$label     = $capability->definition['label'];
			$prompts[] = [
				'name'        => (string) $name,
				'title'       => $label,
				/* translators: %s: A capability's label. */
				'description' => sprintf( __( 'How to use the tools of %s.', 'selu-bridge' ), $label ),
				'arguments'   => [
					[
						'name'        => 'locale',
						'description' => __( 'A language, such as de or pt-BR. The site’s is used if there is no such translation.', 'selu-bridge' ),
						'required'    => false,
					],
				],
			];
		}
		return $prompts;
	}

	/**
	 * @param array<array-key, mixed> $arguments
	 * @return array{messages: list<array<string, mixed>>}
	 * @throws Failure If the user is offered no such prompt.
	 */
	public static function prompt( string $name, array $arguments ): array {
		/* translators: %s: A prompt's name. */
		$capability = self::offered()[ $name ] ?? throw new Failure( 'unknown_prompt', sprintf( __( 'You have no prompt named %s.', 'selu-bridge' ), $name ), 404 );
		$locale     = is_string( $arguments['locale'] ?? null ) ? strtolower( strtr( $arguments['locale'], '_', '-' ) ) : '';
		$texts      = $capability->definition['prompts'];
		$text       = $texts[ $locale ] ?? $texts[ explode( '-', $locale )[0] ] ?? $capability->definition['prompt'];
		return [ 'messages' => [ [ 'role' => 'user', 'content' => [ 'type' => 'text', 'text' => $text ] ] ] ];
	}

	/**
	 * @return array<array-key, Capability> By the prompt's name.
	 */
	private static function offered(): array {
		$offered = [];
		foreach ( Catalog::current()->capabilities as $capability ) {
			if ( '' !== $capability->definition['prompt'] && Gate::offers_any( $capability->tools ) ) {
				$offered[ $capability->definition['category'] ] = $capability;
			}
		}
		return $offered;
	}
}
