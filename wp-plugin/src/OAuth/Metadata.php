<?php

declare( strict_types=1 );

namespace SeluBridge\OAuth;

use SeluBridge\Support\Readable;

/**
 * The two documents from which a client learns how to sign in: RFC 9728 and RFC 8414.
 */
final class Metadata {
	/** There is one scope, because the user's role decides which tools they have. */
	public const SCOPE       = 'tools';
	public const GRANT_TYPES = [ 'authorization_code', 'refresh_token' ];

	/**
	 * @return array<string, mixed>
	 */
	public static function of_resource(): array {
		return [
			'resource'                 => Addresses::resource(),
			'resource_name'            => Readable::site_name(),
			'authorization_servers'    => [ Addresses::issuer() ],
			'scopes_supported'         => [ self::SCOPE ],
			'bearer_methods_supported' => [ 'header' ],
		];
	}

	/**
	 * @return array<string, mixed>
	 */
	public static function of_server(): array {
		return [
			'issuer'                                         => Addresses::issuer(),
			'authorization_endpoint'                         => Addresses::endpoint( 'authorize' ),
			'token_endpoint'                                 => Addresses::endpoint( 'token' ),
			'registration_endpoint'                          => Addresses::endpoint( 'register' ),
			'revocation_endpoint'                            => Addresses::endpoint( 'revoke' ),
			'scopes_supported'                               => [ self::SCOPE, 'offline_access' ],
			'response_types_supported'                       => [ 'code' ],
			'response_modes_supported'                       => [ 'query' ],
			'grant_types_supported'                          => self::GRANT_TYPES,
			'code_challenge_methods_supported'               => [ 'S256' ],
			'token_endpoint_auth_methods_supported'          => [ 'none' ],
			'revocation_endpoint_auth_methods_supported'     => [ 'none' ],
			'authorization_response_iss_parameter_supported' => true,
			'client_id_metadata_document_supported'          => true,
			// No ID token is issued, but Claude Code refuses the document at OpenID's address without these three.
			'jwks_uri'                                       => Addresses::endpoint( 'jwks' ),
			'subject_types_supported'                        => [ 'public' ],
			'id_token_signing_alg_values_supported'          => [ 'RS256' ],
		];
	}
}
