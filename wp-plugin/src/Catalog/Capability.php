<?php

declare( strict_types=1 );

namespace SeluBridge\Catalog;

use SeluBridge\Credentials\Credentials;
use SeluBridge\Support\Failure;
use SeluBridge\Support\LazyProperties;

/**
 * A capability as the sidecar described it, with what an administrator chose for it.
 *
 * @phpstan-import-type StoredCapability from CapabilityDefinition
 * @phpstan-import-type Rule from Tool
 * @phpstan-type Chosen array{
 *     grants?: array<string, mixed>, settings?: array<string, string>, tools?: array<string, Rule>,
 *     added_hosts?: list<string>, denied_hosts?: list<string>, follows?: bool, settings_origin?: string,
 *     accepting?: array{number: int, pins: array<string, string>, requests: array<string, mixed>}
 * }
 */
final class Capability {
	use LazyProperties;

	public readonly CapabilityDefinition $definition;
	/** @var list<Tool> Built on first use, since a call needs only one. */
	public readonly array $tools;
	public readonly StoredTools $stored_tools;

	private string|false|null $missing_requirement = false;

	/**
	 * @param StoredCapability $stored
	 * @param Chosen           $chosen
	 */
	public function __construct( array $stored, public readonly array $chosen ) {
		$this->stored_tools = new StoredTools( $this, $stored['tools'], new DetailPacks( $stored['packs'] ?? [] ) );
		$this->definition   = new CapabilityDefinition( $stored );
		$this->build_later( 'tools', $this->stored_tools->all( ... ) );
	}

	/**
	 * @param array<array-key, Tool> $tools
	 * @return array<string, self> By id.
	 */
	public static function of_tools( array $tools ): array {
		$capabilities = [];
		foreach ( $tools as $tool ) {
			$capabilities[ $tool->capability->definition->id ] = $tool->capability;
		}
		return $capabilities;
	}

	public function missing_requirement(): ?string {
		if ( false === $this->missing_requirement ) {
			$this->missing_requirement = Availability::missing_requirement( $this );
		}
		return $this->missing_requirement;
	}

	/**
	 * @return array<string, string> Its tools' labels, by ability.
	 */
	public function tool_labels(): array {
		return array_column( array_column( $this->tools, 'definition' ), 'label', 'ability' );
	}

	/**
	 * @return list<Tool>
	 */
	public function held_tools(): array {
		return array_values( array_filter( $this->tools, static fn ( Tool $tool ): bool => $tool->is_held() ) );
	}

	public function is_held(): bool {
		return [] !== $this->held_tools() || $this->asks_for_more();
	}

	public function may_notify(): bool {
		return ( $this->definition->requests['notify'] ?? false ) && true === ( $this->chosen['grants']['notify'] ?? false );
	}

	public function follows(): bool {
		return ( $this->chosen['follows'] ?? false ) && self::may_follow();
	}

	/**
	 * A hash of everything that an administrator can accept.
	 */
	public function fingerprint(): string {
		$pins = array_map( static fn ( Tool $tool ): string => $tool->definition->pin, $this->tools );
		return md5( (string) wp_json_encode( [ $this->definition->installation, $this->definition->requests, $pins ] ) );
	}

	public function asks_for_more(): bool {
		return array_key_exists( 'grants', $this->chosen ) && ! $this->is_granted();
	}

	public function is_granted(): bool {
		foreach ( array_filter( $this->definition->requests ) as $name => $request ) {
			$granted = $this->chosen['grants'][ $name ] ?? null;
			if ( is_array( $request ) ? [] !== array_diff( $request, (array) $granted ) : true !== $granted ) {
				return false;
			}
		}
		return true;
	}

	/**
	 * The granted access and the host rules, which are sent to the sidecar with each call.
	 */
	public function grants(): object {
		return (object) ( ( $this->chosen['grants'] ?? [] ) + array_intersect_key( $this->chosen, [ 'added_hosts' => true, 'denied_hosts' => true ] ) );
	}

	public function site_credentials(): Credentials {
		return new Credentials( $this->definition->installation, $this->definition->credentials, Credentials::SITE );
	}

	public function user_credentials( int $user ): Credentials {
		return Credentials::SITE === $user
			? throw new Failure( 'forbidden', __( 'Log in first.', 'selu-bridge' ), 401 )
			: new Credentials( $this->definition->installation, $this->definition->credentials, $user );
	}

	/**
	 * Whether this is a development site, where a capability's changes may be accepted at each sync.
	 */
	public static function may_follow(): bool {
		return in_array( wp_get_environment_type(), [ 'local', 'development' ], true );
	}
}
