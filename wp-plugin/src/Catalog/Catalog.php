<?php

declare( strict_types=1 );

namespace SeluBridge\Catalog;

use SeluBridge\Support\Failure;
use SeluBridge\Support\LazyProperties;
use SeluBridge\Support\Options;

/**
 * The stored copy of what the sidecar offers. Reading it never calls the sidecar.
 *
 * @phpstan-import-type StoredCapability from CapabilityDefinition
 * @phpstan-import-type Chosen from Capability
 * @phpstan-type Problem array{severity: string, file: string, line: int, message: string}
 * @phpstan-type Stored array{
 *     capabilities?: list<StoredCapability>, problems?: list<Problem>, synced_at?: int, locale?: string,
 *     runtime?: array{name: string, isolated: bool, warning: string|null}
 * }
 */
final class Catalog {
	use LazyProperties;

	/** @var array<int, self> By site, because of switch_to_blog(). */
	private static array $loaded = [];

	/** @var array<string, Capability> By id. */
	public readonly array $capabilities;
	/** @var array<string, Tool> By ability name. Built on first use, since a call needs only one. */
	public readonly array $tools;
	/** @var array<string, Tool> The same, plus the built-in tool get-call. */
	public readonly array $callables;

	/**
	 * @param Stored                $stored
	 * @param array<string, Chosen> $choices By installation.
	 */
	private function __construct( public readonly array $stored, array $choices, private readonly int $revision ) {
		$capabilities = [];
		foreach ( $stored['capabilities'] ?? [] as $entry ) {
			$capabilities[ $entry['id'] ] = new Capability( $entry, $choices[ $entry['installation'] ] ?? [] );
		}
		$this->capabilities = $capabilities;
		$this->build_later( 'tools', fn (): array => array_column( array_merge( ...array_column( $this->capabilities, 'tools' ) ), null, 'ability' ) );
		$this->build_later( 'callables', fn (): array => $this->tools + array_filter( [ GetCallTool::ABILITY => GetCallTool::for_tools( $this->tools ) ] ) );
	}

	public static function current(): self {
		$site = get_current_blog_id();
		if ( ! array_key_exists( $site, self::$loaded ) || Options::revision() !== self::$loaded[ $site ]->revision ) {
			// Without its rules, settings or credentials, no tool may run.
			/** @var Stored $stored */
			$stored = Options::are_newer() ? [] : Options::get( Options::CATALOG );
			/** @var array<string, Chosen> $choices */
			$choices               = Options::get( Options::CHOICES );
			self::$loaded[ $site ] = new self( $stored, $choices, Options::revision() );
		}
		return self::$loaded[ $site ];
	}

	public function tool( string $ability ): Tool {
		return $this->find( 'ability', $ability ) ?? throw self::unknown( $ability );
	}

	public function callable( string $ability ): Tool {
		return $this->by_ability( $ability ) ?? throw self::unknown( $ability );
	}

	public function by_ability( string $ability ): ?Tool {
		return GetCallTool::ABILITY === $ability ? $this->callables[ $ability ] ?? null : $this->find( 'ability', $ability );
	}

	public function by_mcp_name( mixed $name ): ?Tool {
		return GetCallTool::MCP_NAME === $name ? $this->by_ability( GetCallTool::ABILITY ) : $this->find( 'mcp_name', is_string( $name ) ? $name : '' );
	}

	public function count_tools(): int {
		return array_sum( array_map( count( ... ), array_column( $this->stored['capabilities'] ?? [], 'tools' ) ) );
	}

	public function capability( string $id ): Capability {
		return $this->capabilities[ $id ] ?? throw self::unknown( $id );
	}

	/**
	 * @param 'ability'|'mcp_name' $kind
	 */
	private function find( string $kind, string $name ): ?Tool {
		foreach ( $this->capabilities as $capability ) {
			$tool = $capability->stored_tools->find( $kind, $name );
			if ( null !== $tool ) {
				return $tool;
			}
		}
		return null;
	}

	private static function unknown( string $name ): Failure {
		/* translators: %s: The name of a tool or capability. */
		$message = sprintf( __( 'The stored catalog has no %s. If it is new, sync first.', 'selu-bridge' ), $name );
		return Options::are_newer() ? Options::too_new() : new Failure( 'unknown_tool', $message, 404 );
	}
}
