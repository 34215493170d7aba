<?php

declare( strict_types=1 );

namespace SeluBridge\Catalog;

/**
 * A capability as the sidecar described it, with what an administrator chose for it.
 *
 * @phpstan-import-type Definition from Tool as ToolDefinition
 * @phpstan-import-type Rule from Tool
 * @phpstan-type Requests array{storage: bool, caller: bool, site_access: bool, any_host: bool, hosts: list<string>}
 * @phpstan-type Credential array{name: string, scope: string, required: bool, description: string}
 * @phpstan-type Description array{
 *     id: string, installation: string, category: string, label: string, description: string,
 *     requests: Requests, tools: list<ToolDefinition>, dynamic: bool, credentials: list<Credential>,
 *     prompt: string, prompts: array<string, string>, image_id: string|null, unmet: list<string>, pinned: string, packs?: list<string>,
 *     settings: array{properties: array<string, array<string, mixed>>, required?: list<string>}
 * }
 * @phpstan-type Chosen array{
 *     grants?: array<string, mixed>, settings?: array<string, string>, tools?: array<string, Rule>,
 *     added_hosts?: list<string>, denied_hosts?: list<string>, follows?: bool
 * }
 */
final class Capability {
	/** @var list<Tool> */
	public readonly array $tools;
	public readonly Details $details;

	private string|false|null $unmet_need = false;

	/**
	 * @param Description $definition
	 * @param Chosen      $chosen
	 */
	public function __construct( public readonly array $definition, public readonly array $chosen ) {
		$tools = [];
		foreach ( $definition['tools'] as $tool ) {
			$tools[] = new Tool( $this, $tool, $chosen['tools'][ $tool['name'] ] ?? Tool::first_rule( $tool ) );
		}
		$this->tools   = $tools;
		$this->details = new Details( $definition['packs'] ?? [] );
	}

	/**
	 * For an ability of our own, which has no container and asks for nothing.
	 *
	 * @param array<string, mixed> $tool
	 * @param Rule                 $rule
	 */
	public static function built_in( array $tool, array $rule ): self {
		// As the sidecar estimates them.
		$tool += [ 'tokens' => intdiv( strlen( (string) wp_json_encode( [ $tool['mcp_name'], $tool['description'], $tool['input_schema'] ] ) ), 4 ) ];
		/** @var ToolDefinition $tool */
		$tool += [ 'policy' => 'allow', 'permission' => null, 'deduplicate_seconds' => 0, 'background' => false, 'pin' => '' ];
		$words = [ 'id' => 'selu-bridge', 'category' => 'selu-bridge', 'label' => 'Selu Bridge', 'description' => 'Abilities of Selu Bridge itself.' ];
		$empty = [ 'installation' => '', 'dynamic' => false, 'credentials' => [], 'prompt' => '', 'prompts' => [], 'image_id' => null, 'unmet' => [], 'pinned' => '', 'requests' => [] ];
		/** @var Description $definition */
		$definition = [ 'tools' => [ $tool ], 'settings' => [ 'properties' => [] ] ] + $words + $empty;
		return new self( $definition, [ 'tools' => [ $tool['name'] => $rule ] ] );
	}

	public function unmet_need(): ?string {
		if ( false === $this->unmet_need ) {
			$this->unmet_need = Admission::unmet_need( $this );
		}
		return $this->unmet_need;
	}

	/**
	 * @return list<Tool>
	 */
	public function held_tools(): array {
		return array_values( array_filter( $this->tools, static fn ( Tool $tool ): bool => $tool->is_held() ) );
	}

	public function follows(): bool {
		return ( $this->chosen['follows'] ?? false ) && Pins::may_follow();
	}

	/**
	 * Changes with anything that an administrator could be accepting.
	 */
	public function fingerprint(): string {
		return md5( (string) wp_json_encode( [ $this->definition['installation'], $this->definition['requests'], array_column( $this->definition['tools'], 'pin' ) ] ) );
	}

	public function asks_for_more(): bool {
		return array_key_exists( 'grants', $this->chosen ) && ! $this->is_granted();
	}

	public function is_granted(): bool {
		foreach ( array_filter( $this->definition['requests'] ) as $name => $request ) {
			$granted = $this->chosen['grants'][ $name ] ?? null;
			if ( is_array( $request ) ? [] !== array_diff( $request, (array) $granted ) : true !== $granted ) {
				return false;
			}
		}
		return true;
	}

	/**
	 * What the sidecar is told with each call.
	 */
	public function grants(): object {
		return (object) ( ( $this->chosen['grants'] ?? [] ) + array_intersect_key( $this->chosen, [ 'added_hosts' => true, 'denied_hosts' => true ] ) );
	}
}
