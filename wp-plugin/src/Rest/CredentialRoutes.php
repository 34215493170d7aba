<?php

declare( strict_types=1 );

namespace SeluBridge\Rest;

use SeluBridge\Abilities\CurrentRequest;
use SeluBridge\Auth\AgentAccounts;
use SeluBridge\Calls\Gate;
use SeluBridge\Credentials\Credentials;
use SeluBridge\Support\Failure;
use WP_REST_Request;

/**
 * The routes for a user's own credentials, which can be set but never read, and for agent passwords.
 */
final class CredentialRoutes {
	public static function register(): void {
		Route::for_users( 'GET', '/credentials', self::show( ... ) );
		Route::for_users( 'POST', '/credentials/(?P<name>[^/]+)', self::change( ... ), Route::text( 'name', 'The capability’s id. The body holds its credentials by name.' ) );

		$agent = Route::text( 'name', 'A name for the password.' )
			+ Route::text( 'login', 'The user, if not the current one. Only for administrators.' )
			+ Route::text( 'role', 'Creates that user, with this role.' );
		Route::for_users( 'POST', '/agent-passwords', static fn ( WP_REST_Request $request ): array => AgentAccounts::issue( Route::body( $request ) ), $agent );
	}

	/**
	 * @return array{credentials: object}
	 */
	private static function show(): array {
		return [ 'credentials' => (object) array_map( static fn ( Credentials $credentials ): array => $credentials->describe(), Gate::own_credentials( CurrentRequest::caller() ) ) ];
	}

	/**
	 * @return array{credentials: object}
	 */
	private static function change( WP_REST_Request $request ): array {
		$id          = Route::name( $request );
		$credentials = Gate::own_credentials( CurrentRequest::caller() )[ $id ] ?? throw new Failure(
			'unknown_tool',
			/* translators: %s: A capability's id. */
			sprintf( __( 'You have no tool of %s that takes a credential of your own.', 'selu-bridge' ), $id ),
			404
		);
		$credentials->change( Route::body( $request ) );
		return self::show();
	}
}
