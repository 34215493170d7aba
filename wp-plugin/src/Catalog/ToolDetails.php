<?php

declare( strict_types=1 );

namespace SeluBridge\Catalog;

/**
 * The large or rarely read part of a tool's definition, which is unpacked only when it is needed.
 *
 * @phpstan-type StoredDetails array{
 *     input_schema: array<string, mixed>, output_schema: array<string, mixed>, permission?: string|null,
 *     deduplicate_seconds?: int, background?: bool, prepare?: bool, warnings?: list<string>, description_warnings?: list<string>, tokens?: int,
 *     activity?: string|null
 * }
 */
final class ToolDetails {
	/** @var array<string, mixed> */
	public readonly array $input_schema;
	/** @var array<string, mixed> */
	public readonly array $output_schema;
	/** The WordPress permission that the author suggests for its users. */
	public readonly ?string $permission;
	public readonly int $deduplicate_seconds;
	public readonly bool $allows_background;
	/** Whether a hook checks a call before it is put up for approval. */
	public readonly bool $is_prepared;
	/** @var list<string> From the sidecar's linter. */
	public readonly array $warnings;
	/** @var list<string> Those of the warnings that are about the description. */
	public readonly array $description_warnings;
	public readonly int $tokens;
	/** What the assistant says while the tool runs, if its author has worded that. */
	public readonly ?string $activity;

	/**
	 * @param StoredDetails $stored
	 */
	public function __construct( array $stored ) {
		$this->input_schema         = $stored['input_schema'];
		$this->output_schema        = $stored['output_schema'];
		$this->permission           = $stored['permission'] ?? null;
		$this->deduplicate_seconds  = $stored['deduplicate_seconds'] ?? 0;
		$this->allows_background    = $stored['background'] ?? false;
		$this->is_prepared          = $stored['prepare'] ?? false;
		$this->warnings             = $stored['warnings'] ?? [];
		$this->description_warnings = $stored['description_warnings'] ?? [];
		$this->tokens               = $stored['tokens'] ?? 0;
		$this->activity             = $stored['activity'] ?? null;
	}

	/**
	 * @return array<string, mixed> The input schema for encoding as JSON, in which no properties are {} and not [].
	 */
	public function input_schema_for_json(): array {
		return array_replace( $this->input_schema, [ 'properties' => (object) $this->input_schema['properties'] ] );
	}
}
