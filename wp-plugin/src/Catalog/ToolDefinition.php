<?php

declare( strict_types=1 );

namespace SeluBridge\Catalog;

/**
 * A tool as the sidecar described it at the last sync.
 *
 * @phpstan-type Annotations array{readonly: bool, destructive: bool, idempotent: bool}
 * @phpstan-type StoredTool array{
 *     name: string, ability: string, mcp_name: string, label: string, description: string,
 *     annotations: Annotations, policy: string, pin: string, pack?: int
 * }
 */
final class ToolDefinition {
	public readonly string $name;
	public readonly string $ability;
	public readonly string $mcp_name;
	public readonly string $label;
	public readonly string $description;
	/** @var Annotations */
	public readonly array $annotations;
	/** A hash of what an administrator approves by releasing the tool. */
	public readonly string $pin;

	/**
	 * @param StoredTool $stored
	 */
	public function __construct( private readonly array $stored, private readonly DetailPacks $packs ) {
		$this->name        = $stored['name'];
		$this->ability     = $stored['ability'];
		$this->mcp_name    = $stored['mcp_name'];
		$this->label       = $stored['label'];
		$this->description = $stored['description'];
		$this->annotations = $stored['annotations'];
		$this->pin         = $stored['pin'];
	}

	public function details(): ToolDetails {
		return new ToolDetails( $this->packs->of( $this->stored ) );
	}
}
