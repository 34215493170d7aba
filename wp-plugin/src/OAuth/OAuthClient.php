<?php

declare( strict_types=1 );

namespace SeluBridge\OAuth;

use SeluBridge\Support\Failure;
use SeluBridge\Support\PastedText;

/**
 * An agent as it has described itself, by registering or in a document. All clients are public: none has a secret.
 */
final class OAuthClient {
	private const MAX_NAME_LENGTH   = 200;
	private const MAX_REDIRECT_URIS = 10;

	/**
	 * @param non-empty-list<string> $redirect_uris
	 */
	private function __construct( public readonly string $id, public readonly string $name, public readonly array $redirect_uris ) {
	}

	/**
	 * Leaves out redirect URIs that are not allowed, since some clients list one for each system that they run on.
	 *
	 * @throws Failure If the metadata is invalid.
	 */
	public static function described_by( string $id, mixed $metadata ): self {
		if ( ! is_array( $metadata ) ) {
			throw new Failure( 'invalid_client_metadata', 'The metadata must be a JSON object.', 400 );
		}
		$name = $metadata['client_name'] ?? '';
		if ( ! is_string( $name ) || mb_strlen( $name ) > self::MAX_NAME_LENGTH ) {
			throw new Failure( 'invalid_client_metadata', 'client_name must be text of at most ' . self::MAX_NAME_LENGTH . ' characters.', 400 );
		}
		$listed = $metadata['redirect_uris'] ?? null;
		if ( ! is_array( $listed ) || [] === $listed || count( $listed ) > self::MAX_REDIRECT_URIS ) {
			throw new Failure( 'invalid_redirect_uri', 'redirect_uris must list 1 to ' . self::MAX_REDIRECT_URIS . ' addresses.', 400 );
		}
		/** @var list<string> $allowed */
		$allowed = array_values( array_filter( $listed, RedirectUri::is_allowed( ... ) ) );
		$name    = PastedText::trim( (string) preg_replace( '/[\s\p{Z}]+/u', ' ', $name ) );
		return [] === $allowed ? throw new Failure( 'invalid_redirect_uri', RedirectUri::RULE, 400 ) : new self( $id, $name, $allowed );
	}

	/**
	 * @return array{client_name: string, redirect_uris: list<string>}
	 */
	public function metadata(): array {
		return [ 'client_name' => $this->name, 'redirect_uris' => $this->redirect_uris ];
	}

	/**
	 * @param string $asked May be empty if the client has only one.
	 * @throws Failure If it is not one of the client's.
	 */
	public function redirect_uri( string $asked ): string {
		$asked = '' === $asked && 1 === count( $this->redirect_uris ) ? $this->redirect_uris[0] : $asked;
		$known = array_filter( $this->redirect_uris, static fn ( string $registered ): bool => RedirectUri::matches( $registered, $asked ) );
		return [] === $known ? throw Failure::invalid( 'redirect_uri is not among those of this client. ' . RedirectUri::RULE ) : $asked;
	}
}
