<?php

declare( strict_types=1 );

namespace SeluBridge\Auth;

/**
 * One way to log in. To add another, implement this and list it in Caller::kinds().
 */
interface CredentialKind {
	/**
	 * The credential that the user logged in to this request with, or null if it is of another kind.
	 *
	 * @return array{id: string, session_key: string}|null The id is stored in the ledger and may be
	 *     empty. Calls with the same session key share containers; only a hash of it is stored.
	 */
	public function current_login( int $user ): ?array;

	public function is_revoked( int $user, string $id ): bool;

	/**
	 * Names the credential for an administrator. May be empty.
	 */
	public function label( int $user, string $id ): string;
}
