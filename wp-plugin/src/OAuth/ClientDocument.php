<?php

declare( strict_types=1 );

namespace SeluBridge\OAuth;

use SeluBridge\Support\Failure;
use SeluBridge\Support\PastedText;
use SeluBridge\Support\Record;
use SeluBridge\Support\Throttle;

/**
 * Reads a client whose id is the address of a document that describes it.
 */
final class ClientDocument {
	private const MAX_ID_LENGTH    = 500;
	private const SHORTEST_SECONDS = 300;
	private const LONGEST_SECONDS  = 86_400;

	/**
	 * What the common clients' documents say. It is used only if one cannot be fetched: many hosts block outside
	 * requests, and bot checks refuse others.
	 */
	private const KNOWN = [
		'https://claude.ai/oauth/mcp-oauth-client-metadata'   => [ 'Claude', [ 'https://claude.ai/api/mcp/auth_callback' ] ],
		'https://claude.ai/oauth/claude-code-client-metadata' => [ 'Claude Code', [ 'http://localhost/callback', 'http://127.0.0.1/callback' ] ],
		'https://chatgpt.com/oauth/client.json'               => [ 'ChatGPT', [ 'https://chatgpt.com/connector_platform_oauth_redirect' ] ],
		'https://chatgpt.com/oauth/codex/client.json'         => [ 'Codex', [ 'http://127.0.0.1/callback' ] ],
		'https://vscode.dev/oauth/client-metadata.json'       => [ 'Visual Studio Code', [ 'http://127.0.0.1/', 'https://vscode.dev/redirect' ] ],
	];

	public static function is_named_by( string $client_id ): bool {
		return str_contains( $client_id, '://' );
	}

	/**
	 * @throws Failure If the address is not allowed, or has no valid document.
	 */
	public static function client( string $id ): OAuthClient {
		$has_shape = 1 === preg_match( '~^https://([a-z0-9-]+\.)+(?!localhost/)[a-z][a-z0-9-]*/[^#]+$~iD', $id ) && wp_sanitize_redirect( $id ) === $id;
		if ( ! $has_shape || strlen( $id ) > self::MAX_ID_LENGTH || 1 === preg_match( '~/\.\.?([/?]|$)~', rawurldecode( $id ) ) ) {
			throw self::invalid( 'client_id must be an https address with a host name and a path, and with no port, user name, fragment or dot segment.' );
		}
		$record = new Record( 'document', $id );
		$cached = $record->get();
		if ( null !== $cached ) {
			return OAuthClient::described_by( $id, $cached );
		}
		[ $document, $seconds ] = self::fetch( $id );
		if ( ( $document['client_id'] ?? null ) !== $id ) {
			throw self::invalid( 'The document at client_id is not JSON that repeats this address as its client_id.' );
		}
		// ChatGPT prefers a key, but also lists none.
		$methods = [ $document['token_endpoint_auth_method'] ?? 'none', ...array_values( (array) ( $document['token_endpoint_auth_methods_supported'] ?? [] ) ) ];
		if ( ! in_array( 'none', $methods, true ) || array_key_exists( 'client_secret', $document ) ) {
			throw self::invalid( 'The document at client_id must have no client_secret, and must allow the token_endpoint_auth_method none.' );
		}
		$client = OAuthClient::described_by( $id, $document );
		if ( '' === $client->name ) {
			throw self::invalid( 'The document at client_id must have a client_name.' );
		}
		$record->put( $client->metadata(), max( self::SHORTEST_SECONDS, min( self::LONGEST_SECONDS, $seconds ) ) );
		return $client;
	}

	/**
	 * @return array{array<array-key, mixed>, int} The document, and the seconds for which it may be kept.
	 */
	private static function fetch( string $id ): array {
		$known = self::KNOWN[ $id ] ?? null;
		// The known ones are always cached, so nobody can use the limit up to lock them out.
		if ( null === $known ) {
			Throttle::count( [ 'document from ' . Throttle::sender() => [ 30, Throttle::HOUR ], 'document' => [ 600, Throttle::HOUR ] ] );
		}
		try {
			[ $body, $seconds ] = PublicFetch::get( $id, Parameters::MAX_BYTES );
			$document           = json_decode( PastedText::trim( $body ), true );
			return is_array( $document ) ? [ $document, $seconds ] : throw self::invalid( 'The answer is not a JSON object.' );
		} catch ( Failure $failure ) {
			return null === $known
				? throw self::invalid( "The document at client_id could not be read. {$failure->getMessage()}" )
				: [ [ 'client_id' => $id, 'client_name' => $known[0], 'redirect_uris' => $known[1] ], self::SHORTEST_SECONDS ];
		}
	}

	private static function invalid( string $message ): Failure {
		return new Failure( 'invalid_client', $message, 400 );
	}
}
