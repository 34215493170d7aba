<?php

declare( strict_types=1 );

namespace SeluBridge\Auth;

use WP_User;

/**
 * Who makes a call. An entry point builds it and passes it to the gate, the ledger and the dispatch.
 */
final class Caller {
	/** Nobody is logged in, or the site's own code has set the user in cron or on the command line. */
	public const NO_CREDENTIAL = 'none';

	/** @var list<string> */
	public readonly array $roles;

	/**
	 * @param WP_User $user        Has the ID 0 if nobody is logged in.
	 * @param string  $credential  Its kind, followed by a colon and its id if it has one.
	 * @param string  $session     The same for all calls of one login. Containers and workspaces belong to it.
	 * @param bool    $is_external Whether the call comes from outside the site, and so may use only released tools.
	 */
	public function __construct(
		public readonly WP_User $user,
		public readonly string $credential,
		public readonly string $session,
		public readonly Channel $channel,
		public readonly bool $is_external,
	) {
		// A network's administrators may have no role on the site itself.
		$implied     = is_multisite() && $user->exists() && is_super_admin( $user->ID ) ? [ 'administrator' ] : [];
		$this->roles = array_values( array_unique( [ ...$user->roles, ...$implied ] ) );
	}

	/**
	 * The current user, with the credential that they logged in to this request with.
	 */
	public static function logged_in( Channel $channel ): self {
		$user       = wp_get_current_user();
		$credential = self::NO_CREDENTIAL;
		$key        = '';
		foreach ( self::kinds() as $name => $kind ) {
			$login = $kind->current_login( $user->ID );
			if ( null !== $login ) {
				$credential = '' === $login['id'] ? $name : "{$name}:{$login['id']}";
				$key        = $login['session_key'];
				break;
			}
		}
		$is_internal = Channel::Php === $channel && in_array( $credential, [ 'cookie', self::NO_CREDENTIAL ], true );
		return new self( $user, $credential, substr( hash( 'sha256', "{$user->ID}:{$key}" ), 0, 32 ), $channel, ! $is_internal );
	}

	/**
	 * An MCP client of the user, for listing what it is offered. Unlike logged_in(), this validates no cookie, which
	 * would change WordPress's nonce check if it happened before a request is authenticated.
	 */
	public static function agent_of( WP_User $user ): self {
		return new self( $user, self::NO_CREDENTIAL, '', Channel::McpServer, is_external: true );
	}

	public function is_visitor(): bool {
		return Visitor::KIND === $this->credential;
	}

	public function is_staff(): bool {
		return $this->user->has_cap( 'selu_bridge_staff' );
	}

	/**
	 * Whether the credential has been revoked since the call. One of an unknown kind counts as revoked.
	 */
	public function is_revoked(): bool {
		return $this->kind()?->is_revoked( $this->user->ID, $this->credential_id() ) ?? self::NO_CREDENTIAL !== $this->credential;
	}

	public function credential_label(): string {
		return $this->kind()?->label( $this->user->ID, $this->credential_id() ) ?? '';
	}

	/**
	 * The kinds of credential, in the order in which they are asked. Their names are stored in the ledger.
	 *
	 * @return array<string, CredentialKind>
	 */
	private static function kinds(): array {
		return [
			AccessToken::KIND => new AccessToken(),
			'agent'           => new AgentPassword(),
			'password'        => new ApplicationPassword(),
			'cookie'          => new LoginCookie(),
			'other'           => new OtherLogin(),
			Visitor::KIND     => new Visitor(),
		];
	}

	private function kind(): ?CredentialKind {
		return self::kinds()[ explode( ':', $this->credential )[0] ] ?? null;
	}

	private function credential_id(): string {
		return explode( ':', $this->credential, 2 )[1] ?? '';
	}
}
