<?php

declare( strict_types=1 );

namespace SeluBridge\Health;

use SeluBridge\Abilities\Registrar;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Tool;
use SeluBridge\Mcp\Adapter;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Sidecar\Management;
use SeluBridge\Support\Failure;

/**
 * Checks that the site is ready for agents. Site Health and the connection test both use these checks.
 */
final class Checks {
	/**
	 * @return list<Finding>
	 */
	public static function all(): array {
		return [ self::sidecar(), self::adapter(), self::passwords(), self::tools() ];
	}

	public static function sidecar(): Finding {
		if ( ! Connection::current()->is_set() ) {
			return Finding::recommended( __( 'No sidecar is connected', 'selu-bridge' ), __( 'Connect one under Selu Bridge → Settings. It runs the tools.', 'selu-bridge' ) );
		}
		try {
			$runtime = Management::status()['runtime'];
		} catch ( Failure $failure ) {
			$remedy = 'sidecar_unreachable' === $failure->reason ? ' ' . __( 'Ask its operator to check it, or correct the connection under Selu Bridge → Settings.', 'selu-bridge' ) : '';
			return Finding::critical( __( 'The sidecar cannot be used', 'selu-bridge' ), $failure->getMessage() . $remedy );
		}
		return match ( true ) {
			! $runtime['reachable'] => Finding::critical( __( 'The sidecar cannot start containers', 'selu-bridge' ), (string) $runtime['fault'] ),
			'kubernetes' === $runtime['name'] => self::cluster( $runtime['warning'] ),
			! $runtime['isolated']  => Finding::recommended( __( 'The sidecar isolates nothing', 'selu-bridge' ), __( 'It uses the process runtime. Ask its operator to run it with Docker.', 'selu-bridge' ) ),
			default                 => Finding::good( __( 'The sidecar answers', 'selu-bridge' ), __( 'It runs the tools in containers.', 'selu-bridge' ) ),
		};
	}

	private static function cluster( ?string $warning ): Finding {
		return null === $warning
			? Finding::good( __( 'The sidecar answers', 'selu-bridge' ), __( 'It runs the tools in pods, on a cluster that enforces its network policy.', 'selu-bridge' ) )
			: Finding::recommended( __( 'The sidecar’s cluster does not confine the tools’ network', 'selu-bridge' ), $warning );
	}

	public static function adapter(): Finding {
		// The adapter starts along with the REST server.
		rest_get_server();
		$version = Adapter::version();
		return match ( true ) {
			null === $version                      => Finding::recommended(
				__( 'The MCP Adapter is not active', 'selu-bridge' ),
				__( 'Install and activate that plugin. Without it, agents can connect only through the program selu-bridge on their own computer.', 'selu-bridge' )
			),
			! Adapter::is_usable()                 => Finding::critical(
				__( 'The MCP Adapter is too old', 'selu-bridge' ),
				/* translators: 1: A version number, 2: A later one. */
				sprintf( __( 'Version %1$s is loaded, perhaps from within another plugin. Install %2$s or newer.', 'selu-bridge' ), $version, Adapter::OLDEST_VERSION )
			),
			0 === did_action( 'mcp_adapter_init' ) => Finding::critical(
				__( 'The MCP Adapter is loaded, but not started', 'selu-bridge' ),
				__( 'Another plugin brings its code along without starting it. Install and activate the MCP Adapter plugin itself.', 'selu-bridge' )
			),
			/* translators: %s: A version number. */
			default                                => Finding::good( __( 'The MCP Adapter is active', 'selu-bridge' ), sprintf( __( 'Version %s is active.', 'selu-bridge' ), $version ) ),
		};
	}

	public static function passwords(): Finding {
		$label = __( 'Application passwords are off', 'selu-bridge' );
		return match ( true ) {
			wp_is_application_passwords_available() => Finding::good( __( 'Application passwords are on', 'selu-bridge' ), __( 'Agents log in with them.', 'selu-bridge' ) ),
			wp_is_application_passwords_supported() => Finding::critical( $label, __( 'No agent can log in. A plugin, usually one for security, has switched them off. Allow them in its settings.', 'selu-bridge' ) ),
			default                                 => Finding::critical( $label, __( 'No agent can log in. They need HTTPS, or on a development site WP_ENVIRONMENT_TYPE set to local.', 'selu-bridge' ) ),
		};
	}

	public static function tools(): Finding {
		$released = Tool::released( Catalog::current()->tools );
		$problems = array_filter( array_map( Registrar::why_withheld( ... ), $released ) );
		return match ( true ) {
			[] === $released => Finding::recommended( __( 'No tool is released', 'selu-bridge' ), __( 'Agents see nothing until you release it.', 'selu-bridge' ) ),
			[] === $problems => Finding::good( __( 'Every released tool is available', 'selu-bridge' ), __( 'None is held, and none lacks anything.', 'selu-bridge' ) ),
			default          => Finding::recommended( __( 'Some released tools are not available', 'selu-bridge' ), implode( ' ', array_slice( array_unique( $problems ), 0, 3 ) ) ),
		};
	}
}
