<?php

declare( strict_types=1 );

namespace SeluBridge\Auth;

use SeluBridge\Support\Readable;

/**
 * One user's consent to one agent, which OAuth calls a grant. It outlasts the tokens that are issued for it.
 */
final class AgentConnection {
	public readonly string $id;
	public readonly int $user_id;
	public readonly string $client_id;
	/** What the agent calls itself. Nobody has checked it. */
	public readonly string $name;
	/** The host that got the user's consent. Empty for a program on their own device. */
	public readonly string $returns_to;
	public readonly int $created_at;
	public readonly int $used_at;
	public readonly int $ends_at;

	/**
	 * @param array<string, string> $row
	 */
	public function __construct( array $row ) {
		$this->id         = $row['id'];
		$this->user_id    = (int) $row['user_id'];
		$this->client_id  = $row['client_id'];
		$this->name       = (string) json_decode( $row['name'] );
		$this->returns_to = $row['returns_to'];
		$this->created_at = (int) $row['created_at'];
		$this->used_at    = (int) $row['used_at'];
		$this->ends_at    = (int) $row['ends_at'];
	}

	/**
	 * Its name, followed by where it is, which it cannot choose freely.
	 */
	public function label(): string {
		return sprintf( '%s (%s)', Readable::text( $this->name ), '' === $this->returns_to ? __( 'local program', 'selu-bridge' ) : $this->returns_to );
	}
}
