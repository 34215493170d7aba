<?php

declare( strict_types=1 );

namespace SeluBridge\Mcp;

use SeluBridge\Abilities\CurrentRequest;
use SeluBridge\Abilities\Registrar;
use SeluBridge\Calls\Refusals;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Tool;
use SeluBridge\Ledger\Entry;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Uuid;

/**
 * Lists and calls a user's tools by their MCP names without the adapter, for `selu-bridge mcp`.
 */
final class Tools {
	/**
	 * @return array{tools: list<array<string, mixed>>}
	 */
	public static function offered(): array {
		return [ 'tools' => array_values( array_map( self::describe( ... ), Registrar::offered_to( CurrentRequest::caller() ) ) ) ];
	}

	public static function call( string $name, string $body ): mixed {
		$tool = Catalog::current()->by_mcp_name( $name );
		if ( null === $tool || Registrar::is_taken( $tool ) ) {
			/* translators: %s: A tool's name. */
			$message = sprintf( __( 'This site has no tool named %s.', 'selu-bridge' ), $name );
			return ( new Failure( 'unknown_tool', $message, 404 ) )->to_call_error( Uuid::random() );
		}
		$body = trim( $body );
		$sent = json_decode( '' === $body ? '{}' : $body, true );
		if ( ! is_array( $sent ) || str_starts_with( $body, '[' ) ) {
			$failure = new Failure( 'invalid_arguments', __( 'The body must be the arguments as one JSON object.', 'selu-bridge' ), 400 );
			return $failure->to_call_error( Refusals::record( Entry::of( CurrentRequest::caller(), $tool ), $failure ) );
		}
		return Registrar::execute( $tool, $sent );
	}

	/**
	 * The same list entry that the adapter builds from the ability.
	 *
	 * @return array<string, mixed>
	 */
	private static function describe( Tool $tool ): array {
		$definition = $tool->definition;
		$details    = $tool->details();
		return [
			'name'         => $definition->mcp_name,
			'title'        => $definition->label,
			'description'  => $tool->description(),
			'inputSchema'  => $details->input_schema_for_json(),
			'outputSchema' => $details->output_schema,
			'annotations'  => [
				'title'           => $definition->label,
				'readOnlyHint'    => $definition->annotations['readonly'],
				'destructiveHint' => $definition->annotations['destructive'],
				'idempotentHint'  => $definition->annotations['idempotent'],
			],
		];
	}
}
