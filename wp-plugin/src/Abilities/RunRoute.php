<?php

declare( strict_types=1 );

namespace SeluBridge\Abilities;

use SeluBridge\Calls\Arguments;
use SeluBridge\Json;
use WeakMap;
use WP_REST_Request;

/**
 * Core's run route forces input into the schema: "banana" becomes 0 and unknown fields vanish.
 * For our abilities the input is taken out of the request while core does that, and then put back.
 */
final class RunRoute {
	private const ROUTE = '#^/wp-abilities/v\d+/abilities/(.+)/run$#i';

	/** @var WeakMap<WP_REST_Request, mixed>|null */
	private static ?WeakMap $queries = null;

	public static function remember_query( mixed $response, mixed $_server, WP_REST_Request $request ): mixed {
		$route = [];
		if ( null !== $response || 1 !== preg_match( self::ROUTE, $request->get_route(), $route ) ) {
			return $response;
		}
		// As in core, where a parameter wins over the route's own part.
		$name = $request->get_param( 'name' ) ?? $route[1];
		$tool = is_string( $name ) ? Registrar::tool_behind( $name ) : null;
		if ( null !== $tool ) {
			self::$queries           ??= new WeakMap();
			self::$queries[ $request ] = [ 'input' => self::typed( $request->get_query_params()['input'] ?? null, $tool->details()['input_schema'] ) ];
			$request->offsetUnset( 'input' );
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
	 * A query has only text. Text becomes a number or a boolean where it spells one and the schema
	 * has no use for text.
	 *
	 * @param array<array-key, mixed> $schema
	 */
	private static function typed( mixed $value, array $schema ): mixed {
		if ( is_array( $value ) ) {
			$members = [];
			foreach ( $value as $key => $member ) {
				$members[ $key ] = self::typed( $member, Arguments::member( $schema, $key ) );
			}
			return $members;
		}
		$types = Arguments::types( $schema );
		if ( ! is_string( $value ) || [] === $types || in_array( 'string', $types, true ) ) {
			return $value;
		}
		$spelled = json_decode( $value );
		return is_bool( $spelled ) || is_int( $spelled ) || is_float( $spelled ) ? Json::decode( $value ) : $value;
	}
}
