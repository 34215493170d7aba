<?php

declare( strict_types=1 );

namespace SeluBridge\Tools;

use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Choices;
use SeluBridge\Catalog\Tool;
use SeluBridge\Failure;
use SeluBridge\Json;
use SeluBridge\Rest;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Sidecar\Transport;
use WP_REST_Request;

/**
 * What a description costs, and what the sidecar's lint says about the tool with it.
 */
final class Advice {

	private const PATIENCE_SECONDS = 3;

	public static function register(): void {
		Rest::for_administrators( 'POST', '/advice/(?P<name>[^/]+/[^/]+)', self::answer( ... ) );
	}

	public static function route( Tool $tool ): string {
		return '/' . Rest::ROUTES . "/advice/{$tool->ability}";
	}

	/**
	 * @return list<string> The cost, and the warnings that are known without asking.
	 */
	public static function stored( Tool $tool, string $description ): array {
		$outdated = $description === $tool->definition['description'] ? [] : $tool->details()['description_warnings'] ?? [];
		/* translators: %s: A number of tokens. */
		$cost = sprintf( __( 'This tool adds about %s tokens to each of an agent’s prompts.', 'selu-bridge' ), number_format_i18n( $tool->tokens( $description ) ) );
		return [ $cost, ...array_values( array_diff( $tool->details()['warnings'] ?? [], $outdated ) ) ];
	}

	/**
	 * @return array{lines: list<mixed>}
	 */
	private static function answer( WP_REST_Request $request ): array {
		$tool        = Catalog::current()->tool( Rest::name( $request ) );
		$description = (string) Choices::checked( [ 'description' => Rest::body( $request )['description'] ?? null ] )['description'];
		if ( in_array( $description, [ '', trim( $tool->definition['description'] ) ], true ) ) {
			return [ 'lines' => self::stored( $tool, $tool->definition['description'] ) ];
		}
		$body = Json::encode( [ 'name' => $tool->definition['name'], 'description' => $description ] );
		try {
			$warnings = (array) ( new Transport( Connection::current(), self::PATIENCE_SECONDS ) )->send( '/v1/lint', [ 'body' => $body ] )->json( 'warnings' )['warnings'];
		} catch ( Failure $failure ) {
			/* translators: %s: The reason. */
			$warnings = [ sprintf( __( 'This text could not be checked. %s', 'selu-bridge' ), $failure->getMessage() ) ];
		}
		return [ 'lines' => [ ...self::stored( $tool, $description ), ...array_values( $warnings ) ] ];
	}
}
