<?php

declare( strict_types=1 );

namespace SeluBridge\Auth;

use Override;
use SeluBridge\Support\Base64Url;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Record;
use SensitiveParameter;
use WP_Error;

/**
 * An OAuth access token. Like an agent password, it works only on AgentRoutes. The credential's id and its session are
 * those of the connection, so they stay the same when the token is renewed.
 */
final class AccessToken implements CredentialKind {
	public const KIND    = 'oauth';
	/** hooks.php tells our tokens from other plugins' by this. */
	public const PREFIX  = 'selu_at_';
	public const SECONDS = 3600;

	private static string $received = '';
	/** What the received token belongs to: false if it is invalid, and null until that is known. */
	private static AgentConnection|WP_Error|false|null $found = null;

	public static function issue( string $connection ): string {
		$token = self::PREFIX . Base64Url::random();
		self::record( $token, $connection )->put( [], self::SECONDS );
		return $token;
	}

	private static function record( #[SensitiveParameter] string $token, string $connection = '' ): Record {
		return new Record( 'access', $token, $connection );
	}

	/**
	 * @return AgentConnection|null Null unless the token and its connection are both valid.
	 */
	public static function connection_of( #[SensitiveParameter] string $token ): ?AgentConnection {
		$condition = 'id = ( SELECT owner FROM {records} AS token WHERE token.id = %s AND expires_at > %d ) AND ends_at > %d';
		return AgentConnections::where( $condition, self::record( $token )->id(), time(), time() )[0] ?? null;
	}

	/**
	 * Takes the token out of the request, so that no other plugin refuses it as one of its own, or logs it.
	 */
	public static function receive( #[SensitiveParameter] string $token ): void {
		self::$received = $token;
		unset( $_SERVER['HTTP_AUTHORIZATION'], $_SERVER['REDIRECT_HTTP_AUTHORIZATION'] );
		// The MCP Adapter needs the user before WordPress checks the login.
		add_action( 'rest_api_init', [ self::class, 'log_in' ], 0 );
		// Just before WordPress's check of cookies, which would log the user out for lack of a nonce.
		add_filter( 'rest_authentication_errors', [ self::class, 'check' ], 99 );
	}

	public static function was_received(): bool {
		return '' !== self::$received;
	}

	public static function log_in(): void {
		if ( AgentRoutes::is_requested() ) {
			self::$found ??= Failure::caught( self::look_up( ... ) );
			wp_set_current_user( self::$found instanceof AgentConnection ? self::$found->user_id : 0 );
		}
	}

	/**
	 * For the filter rest_authentication_errors. Another plugin's refusal of a valid token stands.
	 */
	public static function check( mixed $outcome ): mixed {
		self::log_in();
		return match ( true ) {
			null === self::$found            => $outcome,
			false === self::$found           => new WP_Error( 'selu_bridge_invalid_token', __( 'The access token has expired or has been revoked. Sign in again.', 'selu-bridge' ), [ 'status' => 401 ] ),
			self::$found instanceof WP_Error => self::$found,
			default                          => $outcome instanceof WP_Error ? $outcome : true,
		};
	}

	#[Override]
	public function current_login( int $user ): ?array {
		return self::$found instanceof AgentConnection ? [ 'id' => self::$found->id, 'session_key' => self::$found->id ] : null;
	}

	#[Override]
	public function is_revoked( int $user, string $id ): bool {
		// Not is_on(): in cron or on the command line, the site's address may lack the scheme that a proxy gives it.
		return ! SignIn::is_set( 'sign_in' ) || null === AgentConnections::find_active( $id );
	}

	#[Override]
	public function label( int $user, string $id ): string {
		return AgentConnections::find( $id )?->label() ?? __( 'An agent that has been disconnected', 'selu-bridge' );
	}

	private static function look_up(): AgentConnection|false {
		$connection = SignIn::is_on() ? self::connection_of( self::$received ) : null;
		$user       = null === $connection ? false : get_userdata( $connection->user_id );
		if ( null === $connection || false === $user || ( is_multisite() && is_user_spammy( $user ) ) ) {
			return false;
		}
		AgentConnections::note_use( $connection );
		return $connection;
	}
}
