<?php

declare( strict_types=1 );

namespace SeluBridge\OAuth;

use SeluBridge\Auth\AccessToken;
use SeluBridge\Auth\AgentConnection;
use SeluBridge\Auth\AgentConnections;
use SeluBridge\Support\Failure;

/**
 * The token endpoint, and the revocation endpoint of RFC 7009.
 */
final class Tokens {
	/**
	 * @return array<string, int|string>
	 */
	public static function issue( Parameters $sent ): array {
		$grant_type = $sent->required( 'grant_type' );
		if ( ! in_array( $grant_type, Metadata::GRANT_TYPES, true ) ) {
			throw new Failure( 'unsupported_grant_type', 'grant_type must be authorization_code or refresh_token.', 400 );
		}
		$client = $sent->optional( 'client_id' );
		if ( '' !== $client ) {
			Registration::check( $client );
		}
		$sent->check_resource();
		if ( 'authorization_code' === $grant_type ) {
			$connection = AuthorizationCode::redeem( $sent );
			$refresh    = RefreshToken::issue( $connection );
		} else {
			$token      = $sent->required( 'refresh_token' );
			$found      = self::own( RefreshToken::connection_of( $token ), $client ) ?? throw self::invalid_grant( 'The refresh token is unknown, has expired or has been revoked.' );
			$connection = $found->id;
			$client     = $found->client_id;
			$refresh    = RefreshToken::replace( $token );
			AgentConnections::extend( $connection );
		}
		Registration::keep( $client );
		return [
			'access_token'  => AccessToken::issue( $connection ),
			'token_type'    => 'Bearer',
			'expires_in'    => AccessToken::SECONDS,
			'refresh_token' => $refresh,
			'scope'         => Metadata::SCOPE,
		];
	}

	/**
	 * Either kind of token ends its whole connection, so that an agent which signs out leaves the user's list. An
	 * unknown token is no error.
	 */
	public static function revoke( Parameters $sent ): void {
		$token      = $sent->required( 'token' );
		$connection = self::own( AccessToken::connection_of( $token ) ?? RefreshToken::connection_of( $token ), $sent->optional( 'client_id' ) );
		if ( null !== $connection ) {
			AgentConnections::end( $connection->id );
		}
	}

	public static function invalid_grant( string $message ): Failure {
		return new Failure( 'invalid_grant', $message, 400 );
	}

	/**
	 * @param string $client May be empty, since the token names it.
	 */
	private static function own( ?AgentConnection $connection, string $client ): ?AgentConnection {
		return null === $connection || in_array( $client, [ '', $connection->client_id ], true ) ? $connection : throw self::invalid_grant( 'The token was issued to another client.' );
	}
}
