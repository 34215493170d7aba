<?php

declare( strict_types=1 );

namespace SeluBridge\Rest;

use SeluBridge\Configuration\Document;
use SeluBridge\Configuration\Plan;
use SeluBridge\Json;
use WP_HTTP_Response;
use WP_REST_Request;

/**
 * The administrator's routes for the site's configuration as one document.
 */
final class ConfigRoutes {
	public static function register(): void {
		$plan = static fn ( WP_REST_Request $request ): Plan => Plan::from_text( (string) $request->get_body() );
		Route::for_administrators( 'GET', '/config', self::export( ... ) );
		Route::for_administrators( 'POST', '/config', static fn ( WP_REST_Request $request ): array => $plan( $request )->apply()->to_array(), Document::FIELDS );
		Route::for_administrators( 'POST', '/config/diff', static fn ( WP_REST_Request $request ): array => $plan( $request )->report->to_array(), Document::FIELDS );
	}

	/**
	 * Answers with the bytes of a download. WordPress would write them on one line, and could round a number.
	 *
	 * @mago-ignore lint:no-unescaped-output This is no page.
	 */
	private static function export( WP_REST_Request $request ): mixed {
		$text  = Document::export();
		$data  = Json::decode( $text );
		$serve = static function ( mixed $served, WP_HTTP_Response $response, WP_REST_Request $asked ) use ( $request, $data, $text ): mixed {
			if ( true === $served || $asked !== $request || 'GET' !== $asked->get_method() || $response->get_data() !== $data ) {
				return $served;
			}
			echo $text;
			return true;
		};
		add_filter( 'rest_pre_serve_request', $serve, PHP_INT_MAX, 3 );
		return $data;
	}
}
