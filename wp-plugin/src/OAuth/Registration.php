<?php

declare( strict_types=1 );

namespace SeluBridge\OAuth;

use SeluBridge\Support\Failure;
use SeluBridge\Support\PastedText;
use SeluBridge\Support\Record;
use SeluBridge\Support\Throttle;

/**
 * Dynamic client registration, RFC 7591. It is open to anyone, so a client that no user connects is soon forgotten.
 */
final class Registration {
	private const UNUSED         = 'unused clients';
	private const MOST_UNUSED    = 5000;
	private const UNUSED_SECONDS = 86_400;
	private const USED_SECONDS   = 400 * 86_400;

	/**
	 * @return array<string, mixed> The client as it was registered, which is always a public one.
	 */
	public static function register( string $json ): array {
		$client = OAuthClient::described_by( 'selu_' . bin2hex( random_bytes( 16 ) ), json_decode( PastedText::trim( $json ), true ) );
		// A hosted agent registers for all of its users from a few addresses.
		Throttle::count( [ 'registration from ' . Throttle::sender() => [ 60, Throttle::HOUR ] ] );
		// The oldest make room. Refusing new ones would let anyone close registration for all.
		Record::delete_all_but_newest( self::UNUSED, self::MOST_UNUSED - 1 );
		( new Record( 'client', $client->id, self::UNUSED ) )->put( $client->metadata(), self::UNUSED_SECONDS );
		return [
			'client_id'                  => $client->id,
			'client_id_issued_at'        => time(),
			'token_endpoint_auth_method' => 'none',
			'grant_types'                => Metadata::GRANT_TYPES,
			'response_types'             => [ 'code' ],
		] + array_filter( $client->metadata() );
	}

	public static function client( string $id ): OAuthClient {
		return OAuthClient::described_by( $id, self::record( $id )->get() ?? throw self::unknown() );
	}

	/**
	 * Checks that the client exists, so that one which was forgotten learns to register again.
	 */
	public static function check( string $id ): void {
		if ( ! ClientDocument::is_named_by( $id ) ) {
			self::client( $id );
		}
	}

	/**
	 * Keeps the client for longer, because a user has connected it.
	 */
	public static function keep( string $id ): void {
		$metadata = self::record( $id )->get();
		if ( null !== $metadata ) {
			self::record( $id )->put( $metadata, self::USED_SECONDS );
		}
	}

	private static function unknown(): Failure {
		return new Failure( 'invalid_client', 'This client is unknown, or its registration has expired. Register it again.', 400 );
	}

	private static function record( string $id ): Record {
		return new Record( 'client', $id );
	}
}
