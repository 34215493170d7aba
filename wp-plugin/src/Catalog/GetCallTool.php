<?php

declare( strict_types=1 );

namespace SeluBridge\Catalog;

/**
 * The definition of the plugin's own tool, get-call, which tells how a pending call stands.
 *
 * @phpstan-import-type StoredCapability from CapabilityDefinition
 */
final class GetCallTool {
	public const ABILITY  = 'selu-bridge/get-call';
	public const MCP_NAME = 'selu-bridge__get_call';

	/**
	 * It is an ordinary Tool, so it is registered and listed like any other.
	 *
	 * @param array<string, Tool> $others It gets the widest exposure of these, and all of their roles.
	 */
	public static function for_tools( array $others ): ?Tool {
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
		return ( new Capability( self::capability(), [ 'tools' => [ 'get_call' => $rule ] ] ) )->tools[0];
	}

	/**
	 * Not translated, because a description is part of an agent's prompt and must not vary.
	 *
	 * @return StoredCapability
	 */
	public static function capability(): array {
		$tool = [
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
			'policy'        => 'allow',
			'pin'           => '',
		];
		// The sidecar estimates tokens in the same way.
		$tool['tokens'] = intdiv( strlen( (string) wp_json_encode( [ $tool['mcp_name'], $tool['description'], $tool['input_schema'] ] ) ), 4 );
		/** @var StoredCapability */
		return [
			'id'           => 'selu-bridge',
			'installation' => '',
			'category'     => 'selu-bridge',
			'label'        => 'Selu Bridge',
			'description'  => 'Abilities of Selu Bridge itself.',
			'requests'     => [],
			'tools'        => [ $tool ],
		];
	}
}
