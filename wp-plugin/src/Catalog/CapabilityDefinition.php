<?php

declare( strict_types=1 );

namespace SeluBridge\Catalog;

use SeluBridge\Credentials\Credentials;
use SeluBridge\Support\Locales;

/**
 * A capability as the sidecar described it at the last sync, apart from its tools.
 *
 * @phpstan-import-type StoredTool from ToolDefinition
 * @phpstan-import-type Declaration from Credentials
 * @phpstan-type Requests array{storage: bool, caller: bool, site_access: bool, any_host: bool, hosts: list<string>, notify?: bool}
 * @phpstan-type Version array{number: int, installed_at: int|null}
 * @phpstan-type StoredCapability array{
 *     id: string, installation: string, category: string, label: string, description: string, requests: Requests,
 *     tools: list<StoredTool>, packs?: list<string>, pinned?: string, dynamic?: bool, shared?: bool, credentials?: list<Declaration>,
 *     prompt?: string, prompts?: array<string, string>, image_id?: string|null, unmet?: list<string>,
 *     settings?: array{properties: array<string, array<string, mixed>>, required?: list<string>},
 *     pin?: string, hooks?: list<string>, views?: list<array<string, mixed>>, quotes_settings?: bool,
 *     texts?: array<string, array<array-key, string>>,
 *     version?: Version|null, update?: Version|null, previous?: Version|null, withdrawn?: int|null, went_back?: bool
 * }
 * @mago-ignore lint:too-many-properties
 */
final class CapabilityDefinition {
	public readonly string $id;
	/** Identifies this copy of the capability. Data, credentials and rules belong to it, not to the id. */
	public readonly string $installation;
	public readonly string $category;
	public readonly string $label;
	public readonly string $description;
	public readonly string $image_id;
	/** Whether its tools are listed by its running container instead of its manifest. */
	public readonly bool $is_dynamic;
	/** Whether one container serves all of the site's callers. */
	public readonly bool $is_shared;
	/** @var Requests The access that it asks for. */
	public readonly array $requests;
	/** @var list<Declaration> */
	public readonly array $credentials;
	/** @var array<string, array<string, mixed>> Each setting's JSON Schema, by name. */
	public readonly array $settings;
	/** @var list<string> */
	public readonly array $required_settings;
	/** Its instructions for agents, in the site's language. */
	public readonly string $prompt;
	/** @var array<string, string> The same, by locale. */
	public readonly array $prompts;
	/** @var list<string> Why the sidecar cannot run it. */
	public readonly array $unmet;
	/** A hash of what its tools and hooks have in common, such as the image. */
	public readonly string $pin;
	/** @var list<string> Those that the site runs, such as check_settings. */
	public readonly array $hooks;
	/** @var list<array<string, mixed>> Its screens for staff. */
	public readonly array $views;
	/** Whether its tools' descriptions change with its settings. */
	public readonly bool $quotes_settings;

	/** @var Version|null The one that this site runs. Null unless it comes from an installed package. */
	public readonly ?array $version;
	/** @var Version|null A newer one, which waits to be accepted. */
	public readonly ?array $update;
	/** @var Version|null The one that the site can go back to. */
	public readonly ?array $previous;
	/** The version that the sidecar's operator has taken from the site, until the site accepts another. */
	public readonly ?int $withdrawn;
	/** Whether the site's last switch was to an earlier version. */
	public readonly bool $went_back;
	/** @var array<string, array<array-key, string>> By locale, translations of its titles and labels. */
	private readonly array $texts;

	/**
	 * @param StoredCapability $stored
	 */
	public function __construct( array $stored ) {
		$this->id                = $stored['id'];
		$this->installation      = $stored['installation'];
		$this->category          = $stored['category'];
		$this->label             = $stored['label'];
		$this->description       = $stored['description'];
		$this->image_id          = $stored['image_id'] ?? '';
		$this->is_dynamic        = $stored['dynamic'] ?? false;
		$this->is_shared         = $stored['shared'] ?? false;
		$this->requests          = $stored['requests'];
		$this->credentials       = $stored['credentials'] ?? [];
		$this->settings          = $stored['settings']['properties'] ?? [];
		$this->required_settings = $stored['settings']['required'] ?? [];
		$this->prompt            = $stored['prompt'] ?? '';
		$this->prompts           = $stored['prompts'] ?? [];
		$this->unmet             = $stored['unmet'] ?? [];
		$this->pin               = $stored['pin'] ?? '';
		$this->hooks             = $stored['hooks'] ?? [];
		$this->views             = $stored['views'] ?? [];
		$this->quotes_settings   = $stored['quotes_settings'] ?? false;
		$this->texts             = $stored['texts'] ?? [];
		$this->version           = $stored['version'] ?? null;
		$this->update            = $stored['update'] ?? null;
		$this->previous          = $stored['previous'] ?? null;
		$this->withdrawn         = $stored['withdrawn'] ?? null;
		$this->went_back         = $stored['went_back'] ?? false;
	}

	/**
	 * A title or label from its manifest, in the current user's language if it has a translation.
	 */
	public function text( string $original ): string {
		return Locales::choose( $this->texts, get_user_locale() )[ $original ] ?? $original;
	}
}
