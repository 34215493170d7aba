<?php

declare( strict_types=1 );

namespace SeluBridge\Catalog;

/**
 * Builds a capability's tools from the stored catalog, each when it is first asked for.
 *
 * @phpstan-import-type StoredTool from ToolDefinition
 */
final class StoredTools {
	/** @var array<int, Tool> */
	private array $built = [];
	/** @var array<string, array<array-key, int>> For each kind of name, the tools' positions by name. */
	private array $positions = [];

	/**
	 * @param list<StoredTool> $stored
	 */
	public function __construct( private readonly Capability $capability, private readonly array $stored, private readonly DetailPacks $packs ) {
	}

	/**
	 * @return list<Tool>
	 */
	public function all(): array {
		return array_map( $this->at( ... ), array_keys( $this->stored ) );
	}

	/**
	 * @param 'ability'|'mcp_name' $kind
	 */
	public function find( string $kind, string $name ): ?Tool {
		if ( ! array_key_exists( $kind, $this->positions ) ) {
			/** @var list<string> $names */
			$names                    = array_column( $this->stored, $kind );
			$this->positions[ $kind ] = array_combine( $names, array_keys( $this->stored ) );
		}
		$position = $this->positions[ $kind ][ $name ] ?? null;
		return null === $position ? null : $this->at( $position );
	}

	private function at( int $position ): Tool {
		$tool = $this->stored[ $position ];
		return $this->built[ $position ] ??= new Tool( $this->capability, new ToolDefinition( $tool, $this->packs ), $this->capability->chosen['tools'][ $tool['name'] ] ?? Tool::initial_rule( $tool ) );
	}
}
