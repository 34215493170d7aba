<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Exposure;
use SeluBridge\Catalog\Tool;
use SeluBridge\Failure;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Outcome;

/**
 * Our one ability of our own: how a pending call stands.
 */
final class GetCall {
	public const ABILITY  = 'selu-bridge/get-call';
	public const MCP_NAME = 'selu-bridge__get_call';

	/**
	 * Made as a tool, so that it takes the same way through registry, gate and lists.
	 *
	 * @param array<string, Tool> $others It reaches whoever one of these reaches.
	 */
	public static function tool_for( array $others ): ?Tool {
		$exposure = Exposure::Off;
		$roles    = [];
		foreach ( $others as $tool ) {
			if ( Exposure::Off !== $tool->exposure ) {
				$exposure = Exposure::Released === $exposure ? $exposure : $tool->exposure;
				$roles[]  = $tool->roles;
			}
		}
		if ( Exposure::Off === $exposure ) {
			return null;
		}
		$rule = [ 'exposure' => $exposure->value, 'roles' => array_values( array_unique( array_merge( ...$roles ) ) ), 'pin' => '' ];
		return Capability::built_in( self::definition(), $rule )->tools[0];
	}

	/**
	 * @return array<array-key, mixed>
	 * @throws Failure If the call failed, or is not the current user's.
	 */
	public static function run( mixed $input ): array {
		$id = self::id_in( $input );
		if ( '' === $id ) {
			throw new Failure( 'invalid_arguments', __( 'id: missing; required is the id of a pending call.', 'selu-bridge' ), 400 );
		}
		$entry = wp_is_uuid( $id ) ? Ledger::find( $id ) : null;
		// One answer for "not there" and "not yours".
		if ( null === $entry || get_current_user_id() !== $entry->user_id ) {
			throw new Failure( 'unknown_call', __( 'You have no call with this id.', 'selu-bridge' ), 404, 'maybe' );
		}
		$entry = Pending::settle( ( '' === $entry->repeat_of ? null : Ledger::find( $entry->repeat_of ) ) ?? $entry );
		return ( $entry->is_open() ? Pending::answer( $entry ) : Outcome::of( $entry ) ) + [ 'state' => $entry->state ];
	}

	public static function id_in( mixed $input ): string {
		$id = ( (array) $input )['id'] ?? null;
		return is_string( $id ) ? trim( $id ) : '';
	}

	/**
	 * Not translated: like every description, it is a prompt and must stay the same.
	 *
	 * @return array<string, mixed>
	 */
	private static function definition(): array {
		return [
			'name'          => 'get_call',
			'ability'       => self::ABILITY,
			'mcp_name'      => self::MCP_NAME,
			'label'         => 'Get a pending call',
			'description'   => 'Tells how a call stands that answered "pending": it gives the result or error once the call has ended, and "pending" again until then. Use it instead of repeating the call. It runs no tool.',
			'input_schema'  => [
				'type'       => 'object',
				'properties' => [ 'id' => [ 'type' => 'string', 'description' => 'The id from the pending answer.' ] ],
				'required'   => [ 'id' ],
			],
			'output_schema' => [ 'type' => 'object', 'properties' => [ 'state' => [ 'type' => 'string' ], 'pending' => [ 'type' => 'object' ] ] ],
			'annotations'   => [ 'readonly' => true, 'destructive' => false, 'idempotent' => true ],
		];
	}
}
