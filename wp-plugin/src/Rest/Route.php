<?php

declare( strict_types=1 );

namespace SeluBridge\Rest;

use SeluBridge\Json;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Urls;
use WP_REST_Request;

/**
 * Registers a REST route of the plugin, and reads its requests.
 *
 * @phpstan-type Handler callable(WP_REST_Request): mixed
 * @phpstan-type Schemas array<string, array<string, mixed>>
 */
final class Route {
	/**
	 * @param Handler $handler
	 * @param Schemas $args
	 */
	public static function for_users( string $method, string $route, callable $handler, array $args = [] ): void {
		self::add( $method, $route, $handler, $args, [ 'permission_callback' => 'is_user_logged_in' ] );
	}

	/**
	 * @param Handler $handler
	 * @param Schemas $args
	 */
	public static function for_administrators( string $method, string $route, callable $handler, array $args = [] ): void {
		self::add( $method, $route, $handler, $args, [ 'permission_callback' => static fn (): bool => current_user_can( 'manage_options' ) ] );
	}

	/**
	 * WordPress publishes the arguments, but the handler checks them: WordPress would coerce a wrong
	 * value, or refuse it before the permission check and under an error code of its own.
	 *
	 * @param Handler              $handler May throw a Failure.
	 * @param Schemas              $args
	 * @param array<string, mixed> $options More for register_rest_route(), at least the permission callback.
	 */
	public static function add( string $method, string $route, callable $handler, array $args, array $options ): void {
		$options += [
			'methods'           => $method,
			'callback'          => static fn ( WP_REST_Request $request ): mixed => Failure::caught( static fn (): mixed => $handler( $request ) ),
			'args'              => array_map( static fn ( array $schema ): array => $schema + [ 'sanitize_callback' => null ], $args ),
			'validate_callback' => self::treat_scalar_body_as_text( ... ),
		];
		register_rest_route( Urls::REST_NAMESPACE, $route, $options );
	}

	/**
	 * On a route with arguments, WordPress loops over a JSON body, and logs a warning if that is a
	 * value such as `7`. It leaves text alone, for the handler to refuse.
	 */
	private static function treat_scalar_body_as_text( WP_REST_Request $request ): bool {
		/** @var mixed $body */
		$body = $request->get_json_params();
		if ( is_scalar( $body ) ) {
			$request->set_header( 'Content-Type', 'text/plain' );
		}
		return true;
	}

	/**
	 * Declares an argument that is text. Descriptions are for developers, and are not translated.
	 *
	 * @return Schemas
	 */
	public static function text( string $name, string $description ): array {
		return [ $name => [ 'type' => 'string', 'description' => $description ] ];
	}

	/**
	 * The path parameter `name`. get_param() would prefer a key of the same name in the body.
	 */
	public static function name( WP_REST_Request $request ): string {
		return (string) $request->get_url_params()['name'];
	}

	/**
	 * @return array<array-key, mixed>
	 * @throws Failure If the body is not a JSON object.
	 */
	public static function body( WP_REST_Request $request ): array {
		$body = $request->is_json_content_type() ? $request->get_json_params() : null;
		return is_array( $body )
			? (array) Json::decode( $request->get_body() )
			: throw Failure::invalid( __( 'Send a JSON object, with Content-Type: application/json.', 'selu-bridge' ) );
	}
}
