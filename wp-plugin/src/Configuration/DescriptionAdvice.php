<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Catalog\Tool;
use SeluBridge\Json;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Sidecar\Transport;
use SeluBridge\Support\Failure;

/**
 * Tells an administrator how many tokens a tool's description costs, and what the sidecar's linter warns about.
 */
final class DescriptionAdvice {

	private const TIMEOUT_SECONDS = 3;

	/**
	 * @return list<string> The cost, and the warnings from the last sync that still apply.
	 */
	public static function stored( Tool $tool, string $description ): array {
		$outdated = $description === $tool->definition->description ? [] : $tool->details()->description_warnings;
		/* translators: %s: A number of tokens. */
		$cost = sprintf( __( 'This tool adds about %s tokens to each of an agent’s prompts.', 'selu-bridge' ), number_format_i18n( $tool->tokens( $description ) ) );
		return [ $cost, ...array_values( array_diff( $tool->details()->warnings, $outdated ) ) ];
	}

	/**
	 * @return list<mixed> The cost and all warnings. An edited text is sent to the sidecar's linter.
	 */
	public static function checked( Tool $tool, mixed $text ): array {
		$description = (string) ToolRules::checked( [ 'description' => $text ] )['description'];
		if ( in_array( $description, [ '', trim( $tool->definition->description ) ], true ) ) {
			return self::stored( $tool, $tool->definition->description );
		}
		$body = Json::encode( [ 'name' => $tool->definition->name, 'description' => $description ] );
		try {
			$warnings = (array) ( new Transport( Connection::current(), self::TIMEOUT_SECONDS ) )->send( '/v1/lint', [ 'body' => $body ] )->json( 'warnings' )['warnings'];
		} catch ( Failure $failure ) {
			/* translators: %s: The reason. */
			$warnings = [ sprintf( __( 'This text could not be checked. %s', 'selu-bridge' ), $failure->getMessage() ) ];
		}
		return [ ...self::stored( $tool, $description ), ...array_values( $warnings ) ];
	}
}
