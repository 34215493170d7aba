<?php

declare( strict_types=1 );

namespace SeluBridge\Catalog;

/**
 * A tool as the sidecar described it, with what an administrator chose for it.
 *
 * @phpstan-import-type StoredTool from ToolDefinition
 * @phpstan-type Rule array{
 *     exposure: string, roles: list<string>, description?: string, reviewed?: bool, pin?: string,
 *     confirm?: string, rate_limit?: array{calls: int, seconds: int}|null, deduplicate_seconds?: int|null, email_staff?: bool,
 *     assistant?: string
 * }
 */
final class Tool {
	public readonly string $ability;
	public readonly Exposure $exposure;
	public readonly Confirm $confirm;
	/** @var list<string> */
	public readonly array $roles;

	/**
	 * @param Rule $rule
	 */
	public function __construct(
		public readonly Capability $capability,
		public readonly ToolDefinition $definition,
		public readonly array $rule,
	) {
		$this->ability  = $definition->ability;
		$this->exposure = Exposure::tryFrom( $rule['exposure'] ) ?? Exposure::Off;
		$this->confirm  = Confirm::tryFrom( $rule['confirm'] ?? 'none' ) ?? Confirm::Staff;
		$this->roles    = $rule['roles'];
	}

	/**
	 * The rule of a new tool: internal, for administrators. Its manifest's policy can only make that stricter.
	 *
	 * @param StoredTool $stored
	 * @return Rule
	 */
	public static function initial_rule( array $stored ): array {
		return [
			'exposure' => ( 'block' === $stored['policy'] ? Exposure::Off : Exposure::Internal )->value,
			'roles'    => [ 'administrator' ],
			'confirm'  => ( 'ask' === $stored['policy'] ? Confirm::Caller : Confirm::None )->value,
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
	 * Whether it is paused until an administrator accepts a change. Any change holds a released tool. An internal tool
	 * is held only if its capability asks for more access, or its version was withdrawn.
	 */
	public function is_held(): bool {
		if ( null !== $this->capability->definition->withdrawn ) {
			return Exposure::Off !== $this->exposure;
		}
		return match ( $this->exposure ) {
			Exposure::Off      => false,
			Exposure::Internal => $this->capability->asks_for_more(),
			Exposure::Released => ( $this->rule['pin'] ?? null ) !== $this->definition->pin,
		};
	}

	public function is_registrable(): bool {
		return Exposure::Off !== $this->exposure && null === Availability::why_unavailable( $this );
	}

	public function details(): ToolDetails {
		return $this->definition->details();
	}

	public function writes(): bool {
		return ! $this->definition->annotations['readonly'];
	}

	public function effect(): string {
		$annotations = $this->definition->annotations;
		return match ( true ) {
			$annotations['readonly']    => __( 'Only reads', 'selu-bridge' ),
			$annotations['destructive'] => __( 'Writes, and may delete', 'selu-bridge' ),
			default                     => __( 'Writes', 'selu-bridge' ),
		};
	}

	public function repeat_seconds(): int {
		return $this->rule['deduplicate_seconds'] ?? $this->details()->deduplicate_seconds;
	}

	/**
	 * @return array{calls: int, seconds: int}|null
	 */
	public function rate_limit(): ?array {
		return $this->rule['rate_limit'] ?? null;
	}

	public function description(): string {
		$edited = $this->rule['description'] ?? '';
		return '' === $edited ? $this->definition->description : $edited;
	}

	/**
	 * Estimates the tokens that it adds to an agent's prompt: the sidecar's figure, adjusted for an edited description.
	 */
	public function tokens( ?string $description = null ): int {
		$added_bytes = strlen( $description ?? $this->description() ) - strlen( $this->definition->description );
		return $this->details()->tokens + intdiv( $added_bytes, 4 );
	}

	public function emails_staff(): bool {
		return $this->rule['email_staff'] ?? false;
	}

	/**
	 * Its roles. Until an administrator has chosen, also those with the permission that the manifest suggests.
	 *
	 * @return list<string>
	 */
	public function suggested_roles(): array {
		$permission = $this->details()->permission;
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
