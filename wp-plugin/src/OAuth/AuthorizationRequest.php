<?php

declare( strict_types=1 );

namespace SeluBridge\OAuth;

use SeluBridge\Support\Base64Url;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Urls;

/**
 * A client's request for a user's consent. Nothing is stored until the user agrees: the request travels in the consent
 * page's address, as one Base64 value that firewalls and login plugins leave alone.
 */
final class AuthorizationRequest {
	/** A longer one would make a Location header that nginx refuses by default. */
	private const MAX_BYTES = 2200;

	private function __construct( public readonly OAuthClient $client, public readonly string $redirect_uri, private readonly Parameters $parameters ) {
	}

	public static function consent_url( string $query ): string {
		return Urls::login_page( 'consent', [ 'request' => Base64Url::encode( self::within_limit( $query ) ) ] );
	}

	/**
	 * @throws Failure If the client or its redirect URI is not valid. The user must not be sent there then.
	 */
	public static function unpack( string $packed ): self {
		$parameters = new Parameters( self::within_limit( Base64Url::decode( $packed ) ) );
		$id         = $parameters->required( 'client_id' );
		$client     = ClientDocument::is_named_by( $id ) ? ClientDocument::client( $id ) : Registration::client( $id );
		return new self( $client, $client->redirect_uri( $parameters->optional( 'redirect_uri' ) ), $parameters );
	}

	/**
	 * Any scope is accepted. The token's answer says that it has the only one there is.
	 *
	 * @throws Failure To be passed to refuse().
	 */
	public function validate(): void {
		$this->parameters->optional( 'state' );
		$this->parameters->optional( 'scope' );
		if ( 'code' !== $this->parameters->required( 'response_type' ) ) {
			throw new Failure( 'unsupported_response_type', 'response_type must be code.', 400 );
		}
		if ( 'S256' !== $this->parameters->optional( 'code_challenge_method' ) || 1 !== preg_match( '/^[\w-]{43}$/D', $this->parameters->optional( 'code_challenge' ) ) ) {
			throw Failure::invalid( 'PKCE is required: send a code_challenge of 43 characters, with the code_challenge_method S256.' );
		}
		$this->parameters->check_resource();
	}

	/**
	 * @return string Where to send the user.
	 */
	public function allow( int $user ): string {
		return $this->response( [ 'code' => AuthorizationCode::issue( $user, $this->client, $this->redirect_uri, $this->parameters->required( 'code_challenge' ) ) ] );
	}

	/**
	 * @return string Where to send the user.
	 */
	public function refuse( Failure $failure ): string {
		return $this->response( [ 'error' => $failure->reason, 'error_description' => $failure->getMessage() ] );
	}

	/**
	 * The state comes back with each sign escaped, so one that was sent bare counts as it will be then.
	 */
	private static function within_limit( string $query ): string {
		$fits = strlen( $query ) <= self::MAX_BYTES && strlen( rawurlencode( self::state_in( new Parameters( $query ) ) ) ) <= self::MAX_BYTES;
		return $fits ? $query : throw Failure::invalid( 'An authorization request may have at most ' . self::MAX_BYTES . ' bytes, with its state escaped.' );
	}

	/**
	 * @return string Empty if there is none that can be sent back.
	 */
	private static function state_in( Parameters $parameters ): string {
		$state = Failure::caught( static fn (): string => $parameters->optional( 'state' ) );
		return is_string( $state ) ? $state : '';
	}

	/**
	 * @param array<string, string> $values
	 */
	private function response( array $values ): string {
		$state   = self::state_in( $this->parameters );
		$values += ( '' === $state ? [] : [ 'state' => $state ] ) + [ 'iss' => Addresses::issuer() ];
		return $this->redirect_uri . ( str_contains( $this->redirect_uri, '?' ) ? '&' : '?' ) . http_build_query( $values, '', '&', PHP_QUERY_RFC3986 );
	}
}
