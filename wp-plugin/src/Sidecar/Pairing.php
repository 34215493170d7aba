<?php

declare( strict_types=1 );

namespace SeluBridge\Sidecar;

use SeluBridge\Support\Base64Url;
use SeluBridge\Support\Failure;
use SensitiveParameter;

/**
 * The string that `selu-bridge pair` prints: a prefix with the format, then JSON in base64url.
 */
final class Pairing {

	/**
	 * @param string $pin The digest of the sidecar's TLS key, or empty if its certificate is from a certificate authority.
	 */
	private function __construct( public readonly string $url, #[SensitiveParameter] public readonly string $token, public readonly string $pin ) {
	}

	/**
	 * Reads a pasted string. It ignores the line breaks, quotes and invisible characters that terminals and mail add.
	 */
	public static function read( #[SensitiveParameter] string $pasted ): self {
		$found = [];
		if ( 1 !== preg_match( '/selu(\d+)_(.*)/', (string) preg_replace( '/[^A-Za-z0-9_-]+/', '', $pasted ), $found ) ) {
			throw Failure::invalid( __( 'That is not a pairing string. One starts with “selu1_”, and the command “selu-bridge pair” prints it.', 'selu-bridge' ) );
		}
		if ( '1' !== $found[1] ) {
			throw Failure::invalid( __( 'That pairing string is from a newer sidecar. Update this plugin first.', 'selu-bridge' ) );
		}
		// Read only to the end of the JSON object, in case the terminal's next line was copied too.
		$object  = [];
		$decoded = Base64Url::decode( strlen( $found[2] ) % 4 === 1 ? substr( $found[2], 0, -1 ) : $found[2] );
		$content = 1 === preg_match( '/^\{(?:[^"}]|"(?:[^"\\\\]|\\\\.)*+")*+\}/', $decoded, $object ) ? (array) json_decode( $object[0], true ) : [];
		$pin     = $content['pin'] ?? '';
		if ( ! is_string( $content['url'] ?? null ) || ! is_string( $content['token'] ?? null ) || '' === $content['token'] || ! is_string( $pin ) ) {
			throw Failure::invalid( __( 'The pairing string is cut off or damaged. Copy all of it again.', 'selu-bridge' ) );
		}
		return new self( $content['url'], $content['token'], $pin );
	}
}
