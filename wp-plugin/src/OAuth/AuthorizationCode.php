<?php

declare( strict_types=1 );

namespace SeluBridge\OAuth;

use SeluBridge\Auth\AgentConnections;
use SeluBridge\Support\Base64Url;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Record;
use SeluBridge\Support\Throttle;

/**
 * The code that a client exchanges, once, for a connection.
 *
 * @phpstan-type Stored array{user: int, client_id: string, name: string, redirect_uri: string, challenge: string, connection?: string}
 */
final class AuthorizationCode {
	private const SECONDS = 300;

	public static function issue( int $user, OAuthClient $client, string $redirect_uri, string $challenge ): string {
		Throttle::count( [ "consent of {$user}" => [ 100, Throttle::HOUR ] ] );
		$code   = Base64Url::random();
		$stored = [ 'user' => $user, 'client_id' => $client->id, 'name' => $client->name, 'redirect_uri' => $redirect_uri, 'challenge' => $challenge ];
		( new Record( 'code', $code, "user:{$user}" ) )->put( $stored, self::SECONDS );
		return $code;
	}

	/**
	 * @return string The new connection's id.
	 * @throws Failure If the code is not valid for this request.
	 */
	public static function redeem( Parameters $sent ): string {
		$record = new Record( 'code', $sent->required( 'code' ) );
		return $record->locked(
			static function () use ( $record, $sent ): string {
				/** @var Stored $stored */
				$stored = $record->get() ?? throw Tokens::invalid_grant( 'The code is unknown or has expired.' );
				self::check( $stored, $sent );
				// After the check, so that someone who has only seen the code cannot end the connection.
				if ( array_key_exists( 'connection', $stored ) ) {
					AgentConnections::end( $stored['connection'] );
					throw Tokens::invalid_grant( 'The code was used before, so its tokens are now revoked.' );
				}
				$name       = '' === $stored['name'] ? __( 'Unnamed agent', 'selu-bridge' ) : $stored['name'];
				$connection = AgentConnections::add( $stored['user'], $stored['client_id'], $name, RedirectUri::remote_host( $stored['redirect_uri'] ) );
				$record->update( [ 'connection' => $connection ] + $stored );
				return $connection;
			}
		);
	}

	/**
	 * @param Stored $stored
	 */
	private static function check( array $stored, Parameters $sent ): void {
		$verifier = $sent->required( 'code_verifier' );
		$problem  = match ( true ) {
			$stored['client_id'] !== $sent->required( 'client_id' ) => 'The code was issued to another client.',
			// OAuth 2.1 lets a client leave it out.
			! in_array( $sent->optional( 'redirect_uri' ), [ '', $stored['redirect_uri'] ], true ) => 'redirect_uri differs from that of the authorization request.',
			1 !== preg_match( '/^[\w.~-]{43,128}$/D', $verifier ) => 'code_verifier must have 43 to 128 unreserved characters.',
			! hash_equals( $stored['challenge'], Base64Url::encode( hash( 'sha256', $verifier, true ) ) ) => 'code_verifier does not match the code_challenge.',
			default => null,
		};
		if ( null !== $problem ) {
			throw Tokens::invalid_grant( $problem );
		}
	}
}
