<?php

declare( strict_types=1 );

namespace SeluBridge\Health;

/**
 * Checks each step from an agent to the sidecar. The administrator's browser sends the test requests, because it passes
 * through the same proxies as an agent. A request from the server to itself would not.
 */
final class ConnectionTest {
	public const ROUTE = '/connection-test';
	public const PROBE = 'selu-bridge-probe';

	/**
	 * @param array<array-key, mixed> $seen What the browser got from the agent's address: `login_status` if it tried a
	 *                                      new password, `stray` output, or a `foreign` answer that is not WordPress's.
	 *                                      `discovery` has the answers to Discovery::probes().
	 * @return list<Finding>
	 */
	public static function findings( array $seen ): array {
		if ( is_array( $seen['foreign'] ?? null ) ) {
			return [ Hosting::in_front( new ProbeAnswer( $seen['foreign'] ) ), ...Checks::all() ];
		}
		$stray     = Hosting::stray_output( is_string( $seen['stray'] ?? null ) ? $seen['stray'] : '' );
		// Stray output spoils every answer, so nothing more could be told from them.
		$discovery = is_array( $seen['discovery'] ?? null ) && [] === $stray ? ( new Discovery( $seen['discovery'] ) )->findings() : [];
		$findings  = [ ...$stray, ...Checks::all(), self::header(), ...$discovery ];
		return is_int( $seen['login_status'] ?? null ) ? [ ...$findings, self::login( $seen['login_status'] ) ] : $findings;
	}

	/**
	 * @mago-ignore lint:validated-sanitized-input It is only compared.
	 */
	private static function header(): Finding {
		return hash_equals( self::PROBE, $_SERVER['PHP_AUTH_PW'] ?? '' )
			? Finding::good( __( 'Passwords reach WordPress', 'selu-bridge' ) )
			: Finding::critical(
				__( 'The web server drops the Authorization header', 'selu-bridge' ),
				__( 'No agent can log in. On Apache, save Settings → Permalinks once, or add “CGIPassAuth On” to .htaccess. Otherwise ask your host to pass that header on to PHP.', 'selu-bridge' )
			);
	}

	private static function login( int $status ): Finding {
		if ( 200 === $status ) {
			return Finding::good( __( 'The new password works', 'selu-bridge' ) );
		}
		$remedy = match ( $status ) {
			0       => __( 'This browser cannot reach the agent’s address. Check the site’s address under Settings → General, and its certificate.', 'selu-bridge' ),
			401     => __( 'WordPress refused it. Mend any fault above; otherwise a security plugin may be blocking application passwords.', 'selu-bridge' ),
			404     => __( 'The agent’s address does not exist. Mend any fault above, then save Settings → Permalinks once.', 'selu-bridge' ),
			/* translators: %d: An HTTP status. */
			default => sprintf( __( 'The answer was HTTP %d. A firewall or a security plugin may be blocking the REST API.', 'selu-bridge' ), $status ),
		};
		return Finding::critical( __( 'The new password does not work', 'selu-bridge' ), $remedy );
	}
}
