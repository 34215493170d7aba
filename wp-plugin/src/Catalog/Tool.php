<?php

declare( strict_types=1 );

namespace SeluBridge\Catalog;

/**
 * A tool as the sidecar described it, with what an administrator chose for it.
 *
 * @phpstan-import-type Bulk from Details
 * @phpstan-type Definition array{
 *     name: string, ability: string, mcp_name: string, label: string, description: string,
 *     annotations: array{readonly: bool, destructive: bool, idempotent: bool},
 *     policy: string, pin: string, pack?: int
 * }
 * @phpstan-type Rule array{
 *     exposure: string, roles: list<string>, description?: string, reviewed?: bool, pin?: string,
 *     confirm?: string, rate_limit?: array{calls: int, seconds: int}|null, deduplicate_seconds?: int|null, email_staff?: bool
 * }
 */
final class Tool {
	public readonly string $ability;
	public readonly Exposure $exposure;
	public readonly Confirm $confirm;
	/** @var list<string> */
	public readonly array $roles;

	/**
	 * @param Definition $definition
	 * @param Rule       $rule
	 */
	public function __construct(
		public readonly Capability $capability,
		public readonly array $definition,
		private readonly array $rule,
	) {
		$this->ability  = $definition['ability'];
		$this->exposure = Exposure::tryFrom( $rule['exposure'] ) ?? Exposure::Off;
		$this->confirm  = Confirm::tryFrom( $rule['confirm'] ?? 'none' ) ?? Confirm::Staff;
		$this->roles    = $rule['roles'];
	}

	/**
	 * A manifest can ask for less than this, never for more.
	 *
	 * @param Definition $definition
	 * @return Rule
	 */
	public static function first_rule( array $definition ): array {
		return [
			'exposure' => ( 'block' === $definition['policy'] ? Exposure::Off : Exposure::Internal )->value,
			'roles'    => [ 'administrator' ],
			'confirm'  => ( 'ask' === $definition['policy'] ? Confirm::Caller : Confirm::None )->value,
		];
	}

	/**
	 * @param array<array-key, self> $tools
	 * @return list<self>
	 */
	public static function released( array $tools ): array {
		return array_values( array_filter( $tools, static fn ( self $tool ): bool => Exposure::Released === $tool->exposure ) );
	}

	/**
	 * A released tool is held by any change, an internal one only if its capability asks for more.
	 */
	public function is_held(): bool {
		return match ( $this->exposure ) {
			Exposure::Off      => false,
			Exposure::Internal => $this->capability->asks_for_more(),
			Exposure::Released => ( $this->rule['pin'] ?? null ) !== $this->definition['pin'],
		};
	}

	public function is_registrable(): bool {
		return Exposure::Off !== $this->exposure && null === Admission::objection( $this );
	}

	/**
	 * @return Bulk
	 */
	public function details(): array {
		return $this->capability->details->of( $this->definition );
	}

	public function writes(): bool {
		return ! $this->definition['annotations']['readonly'];
	}

	public function effect(): string {
		$marks = $this->definition['annotations'];
		return match ( true ) {
			$marks['readonly']    => __( 'Only reads', 'selu-bridge' ),
			$marks['destructive'] => __( 'Writes, and may delete', 'selu-bridge' ),
			default               => __( 'Writes', 'selu-bridge' ),
		};
	}

	public function repeat_seconds(): int {
		return $this->rule['deduplicate_seconds'] ?? $this->details()['deduplicate_seconds'];
	}

	/**
	 * @return array{calls: int, seconds: int}|null
	 */
	public function rate_limit(): ?array {
		return $this->rule['rate_limit'] ?? null;
	}

	public function description(): string {
		$edited = $this->rule['description'] ?? '';
		return '' === $edited ? $this->definition['description'] : $edited;
	}

	/**
	 * About what it adds to each of an agent's prompts: the sidecar's estimate, with our own description.
	 */
	public function tokens( ?string $description = null ): int {
		$added_bytes = strlen( $description ?? $this->description() ) - strlen( $this->definition['description'] );
		return ( $this->details()['tokens'] ?? 0 ) + intdiv( $added_bytes, 4 );
	}

	public function emails_staff(): bool {
		return $this->rule['email_staff'] ?? false;
	}

	/**
	 * The roles that hold the permission which the manifest names, until an administrator has chosen.
	 *
	 * @return list<string>
	 */
	public function suggested_roles(): array {
		$permission = $this->details()['permission'];
		if ( null === $permission || ( $this->rule['reviewed'] ?? false ) ) {
			return $this->roles;
		}
		$suggested = $this->roles;
		foreach ( wp_roles()->role_objects as $role ) {
			if ( $role->has_cap( $permission ) ) {
				$suggested[] = $role->name;
			}
		}
		return array_values( array_unique( $suggested ) );
	}
}
