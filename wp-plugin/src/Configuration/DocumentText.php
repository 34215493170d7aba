<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use JsonException;
use SeluBridge\Json;
use SeluBridge\Support\Failure;
use SeluBridge\Support\PastedText;
use SeluBridge\Support\Readable;

/**
 * Decodes a document's text, within its limits.
 */
final class DocumentText {
	/** Each can take 400 bytes of memory. A site with a thousand tools has about 10,000. */
	private const MAX_VALUES = 100_000;

	/**
	 * @return array<array-key, mixed> Its members, of which only the format has been checked.
	 * @throws Failure If the text is no document that this release can read.
	 */
	public static function read( string $text ): array {
		if ( strlen( $text ) > Document::MAX_BYTES ) {
			/* translators: %s: A size, such as "2 MB". */
			throw new Failure( 'too_large', sprintf( __( 'A configuration can have at most %s.', 'selu-bridge' ), (string) size_format( Document::MAX_BYTES ) ), 413 );
		}
		// Also inside strings, since a setting's text may be decoded too.
		if ( substr_count( $text, ',' ) + substr_count( $text, '[' ) + substr_count( $text, '{' ) > self::MAX_VALUES ) {
			/* translators: %s: A number. */
			throw new Failure( 'too_large', sprintf( __( 'A configuration can have at most %s values.', 'selu-bridge' ), number_format_i18n( self::MAX_VALUES ) ), 413 );
		}
		if ( 1 !== preg_match( '/^[^\x00]*+$/uD', $text ) ) {
			throw Failure::invalid( __( 'The configuration is not text in UTF-8. Save it in that encoding.', 'selu-bridge' ) );
		}
		try {
			$members = Readable::members( Json::decode( PastedText::trim( $text ) ) );
		} catch ( JsonException $error ) {
			/* translators: %s: PHP's reason, such as "Syntax error". */
			throw Failure::invalid( sprintf( __( 'The configuration is not valid JSON: %s. Look for a comma too many or too few, an unclosed quote or bracket, or a comment.', 'selu-bridge' ), $error->getMessage() ) );
		}
		$format = $members['format'] ?? null;
		if ( is_int( $format ) && $format > Document::FORMAT ) {
			/* translators: %d: A format's number. */
			throw Failure::invalid( sprintf( __( 'The configuration has format %d, from a later version of Selu Bridge. Update the plugin on this site.', 'selu-bridge' ), $format ) );
		}
		return Document::FORMAT === $format ? $members : throw Failure::invalid( __( 'This is no configuration of Selu Bridge, which is a JSON object with "format": 1. Start from an export.', 'selu-bridge' ) );
	}
}
