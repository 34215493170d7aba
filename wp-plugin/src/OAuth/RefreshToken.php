<?php

declare( strict_types=1 );

namespace SeluBridge\OAuth;

use SeluBridge\Auth\AgentConnection;
use SeluBridge\Auth\AgentConnections;
use SeluBridge\Support\Base64Url;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Record;
use SeluBridge\Support\Throttle;
use SensitiveParameter;

/**
 * A refresh token, which is replaced at each use. Its first part stays the same and finds the connection's one record.
 * So a replaced token is recognised however old it is, and ends the connection, as it may have been stolen.
 *
 * Parallel processes of one client do repeat a token. For two minutes they get the current one, which is computed again
 * from theirs, because only its hash is stored.
 *
 * @phpstan-type Stored array{connection: string, current: string, replaced: array<string, array{at: int, salt: string}>}
 */
final class RefreshToken {
	private const PREFIX        = 'selu_rt_';
	/** The prefix and one random value. */
	private const FIXED_LENGTH  = 51;
	private const GRACE_SECONDS = 120;

	public static function issue( string $connection ): string {
		$token = self::PREFIX . Base64Url::random() . Base64Url::random();
		self::store( $token, $connection, [] );
		return $token;
	}

	/**
	 * @return AgentConnection|null The active connection that the token was issued for, even if it has been replaced.
	 */
	public static function connection_of( #[SensitiveParameter] string $token ): ?AgentConnection {
		$stored = self::record( $token )->get();
		return null === $stored ? null : AgentConnections::find_active( (string) $stored['connection'] );
	}

	/**
	 * @return string The token that takes its place.
	 * @throws Failure If it was replaced too long ago.
	 */
	public static function replace( #[SensitiveParameter] string $token ): string {
		$record = self::record( $token );
		return $record->locked(
			static function () use ( $record, $token ): string {
				/** @var Stored $stored */
				$stored   = $record->get() ?? throw Tokens::invalid_grant( 'The refresh token has been revoked.' );
				$replaced = array_filter( $stored['replaced'], static fn ( array $one ): bool => $one['at'] >= time() - self::GRACE_SECONDS );
				$latest   = $token;
				while ( array_key_exists( self::hash( $latest ), $replaced ) ) {
					$latest = self::successor( $latest, $replaced[ self::hash( $latest ) ]['salt'] );
				}
				if ( ! hash_equals( $stored['current'], self::hash( $latest ) ) ) {
					AgentConnections::end( $stored['connection'] );
					throw Tokens::invalid_grant( 'The refresh token was used before, so the connection has ended. Sign in again.' );
				}
				// After that check, so that a thief cannot avoid it by using up the limit.
				Throttle::count( [ "refresh of {$stored['connection']}" => [ 200, Throttle::HOUR ] ] );
				if ( hash_equals( $latest, $token ) ) {
					$salt   = Base64Url::random();
					$latest = self::successor( $token, $salt );
					self::store( $latest, $stored['connection'], $replaced + [ self::hash( $token ) => [ 'at' => time(), 'salt' => $salt ] ] );
				}
				return $latest;
			}
		);
	}

	/**
	 * @param array<string, array{at: int, salt: string}> $replaced
	 */
	private static function store( #[SensitiveParameter] string $token, string $connection, array $replaced ): void {
		self::record( $token, $connection )->put( [ 'connection' => $connection, 'current' => self::hash( $token ), 'replaced' => $replaced ], AgentConnections::IDLE_SECONDS );
	}

	private static function successor( #[SensitiveParameter] string $token, string $salt ): string {
		return substr( $token, 0, self::FIXED_LENGTH ) . Base64Url::encode( hash_hmac( 'sha256', $token, $salt, true ) );
	}

	private static function record( #[SensitiveParameter] string $token, string $connection = '' ): Record {
		return new Record( 'refresh', substr( $token, 0, self::FIXED_LENGTH ), $connection );
	}

	private static function hash( #[SensitiveParameter] string $token ): string {
		return hash( 'sha256', $token );
	}
}
