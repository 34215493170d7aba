<?php

declare( strict_types=1 );

namespace SeluBridge\Mcp;

use SeluBridge\Auth\Caller;
use SeluBridge\Calls\Gate;
use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Locales;

/**
 * Offers capabilities' prompt.md as MCP server instructions and as prompts. An agent gets a capability's prompt only if
 * it is offered one of its tools.
 */
final class Prompts {
	public static function instructions(): string {
		$parts = [ __( 'These are the tools that this WordPress site has released to you.', 'selu-bridge' ) ];
		foreach ( self::offered() as $name => $capability ) {
			$parts[] = "# {$capability->definition->label} ({$name})";
			$parts[] = trim( $capability->definition->prompt );
		}
		return implode( "\n\n", $parts );
	}

	/**
	 * @return list<array{name: string, title: string, description: string, arguments: list<array<string, mixed>>}>
	 */
	public static function prompts(): array {
		$prompts = [];
		foreach ( self::offered() as $name => $capability ) {
			$label     = $capability->definition->label;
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
	 */
	public static function prompt( string $name, array $arguments ): array {
		/* translators: %s: A prompt's name. */
		$capability = self::offered()[ $name ] ?? throw new Failure( 'unknown_prompt', sprintf( __( 'You have no prompt named %s.', 'selu-bridge' ), $name ), 404 );
		$locale     = is_string( $arguments['locale'] ?? null ) ? $arguments['locale'] : '';
		$text       = Locales::choose( $capability->definition->prompts, $locale ) ?? $capability->definition->prompt;
		return [ 'messages' => [ [ 'role' => 'user', 'content' => [ 'type' => 'text', 'text' => $text ] ] ] ];
	}

	/**
	 * @return array<array-key, Capability> By the prompt's name.
	 */
	private static function offered(): array {
		$offered = [];
		foreach ( Catalog::current()->capabilities as $capability ) {
			// The user is asked for only when needed: this early, a wrong password would count as one more failed login.
			if ( '' !== $capability->definition->prompt && Gate::offers_any( Caller::agent_of( wp_get_current_user() ), $capability->tools ) ) {
				$offered[ $capability->definition->category ] = $capability;
			}
		}
		return $offered;
	}
}
