<?php

declare( strict_types=1 );

namespace SeluBridge\Abilities;

use SeluBridge\Json;
use SeluBridge\Support\JsonSchema;
use WeakMap;
use WP_REST_Request;

/**
 * Stops core's run route from altering our abilities' input. Core forces input into the schema, so "banana" becomes 0
 * and unknown fields vanish. This takes the input out of the request while core does that, and then puts it back.
 */
final class RunRoute {
	public const ROUTE = '#^/wp-abilities/v\d+/abilities/(.+)/run$#i';

	/** @var WeakMap<WP_REST_Request, mixed>|null */
	private static ?WeakMap $queries = null;

	public static function remember_query( mixed $response, mixed $_server, WP_REST_Request $request ): mixed {
		$route = [];
		if ( null !== $response || 1 !== preg_match( self::ROUTE, $request->get_route(), $route ) ) {
			return $response;
		}
		// As in core, a parameter called `name` overrides the name in the path.
		$name = $request->get_param( 'name' ) ?? $route[1];
		$tool = is_string( $name ) ? Registrar::registered_tool( $name ) : null;
		if ( null !== $tool ) {
			self::$queries           ??= new WeakMap();
			self::$queries[ $request ] = [ 'input' => self::typed( $request->get_query_params()['input'] ?? null, $tool->details()->input_schema ) ];
			$request->offsetUnset( 'input' );
		} else {
			// Another plugin's ability may use any of ours.
			Registrar::register_all();
		}
		return $response;
	}

	public static function undo_coercion( mixed $response, mixed $_handler, WP_REST_Request $request ): mixed {
		$query = self::$queries[ $request ] ?? null;
		if ( is_array( $query ) ) {
			// Setting the body makes the request parse it again.
			$request->set_body( (string) $request->get_body() );
			$request->set_query_params( $query + $request->get_query_params() );
		}
		return $response;
	}

	/**
	 * Converts query text to a number or a boolean where it spells one and the schema allows no string.
	 *
	 * @param array<array-key, mixed> $schema
	 */
	private static function typed( mixed $value, array $schema ): mixed {
		if ( is_array( $value ) ) {
			$members = [];
			foreach ( $value as $key => $member ) {
				$members[ $key ] = self::typed( $member, JsonSchema::member( $schema, $key ) );
			}
			return $members;
		}
		$types = JsonSchema::types( $schema );
		if ( ! is_string( $value ) || [] === $types || in_array( 'string', $types, true ) ) {
			return $value;
		}
		$spelled = json_decode( $value );
		return is_bool( $spelled ) || is_int( $spelled ) || is_float( $spelled ) ? Json::decode( $value ) : $value;
	}
}
