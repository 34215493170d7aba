<?php

declare( strict_types=1 );

namespace SeluBridge\Health;

use SeluBridge\Abilities\Registrar;
use SeluBridge\Auth\SignIn;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Tool;
use SeluBridge\Mcp\Adapter;
use SeluBridge\Mcp\Copy;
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
		return [ self::sidecar(), self::adapter(), self::passwords(), self::tools(), ...SignInChecks::problems() ];
	}

	public static function sidecar(): Finding {
		if ( ! Connection::current()->is_set() ) {
			return Finding::recommended( __( 'No sidecar is connected', 'selu-bridge' ), __( 'Connect one under Selu Bridge → Settings. It runs the tools.', 'selu-bridge' ) );
		}
		try {
			$status = Management::status();
		} catch ( Failure $failure ) {
			$remedy = 'sidecar_unreachable' === $failure->reason ? ' ' . __( 'Ask its operator to check it, or correct the connection under Selu Bridge → Settings.', 'selu-bridge' ) : '';
			return Finding::critical( __( 'The sidecar cannot be used', 'selu-bridge' ), $failure->getMessage() . $remedy );
		}
		$runtime  = $status['runtime'];
		$problems = self::problems( $status );
		return match ( true ) {
			! $runtime['reachable'] => Finding::critical( __( 'The sidecar cannot start containers', 'selu-bridge' ), trim( "{$runtime['fault']} {$problems}" ) ),
			'' !== $problems        => Finding::critical( __( 'The sidecar reports a problem', 'selu-bridge' ), $problems ),
			'kubernetes' === $runtime['name'] => self::cluster( $runtime['warning'] ),
			! $runtime['isolated']  => Finding::recommended( __( 'The sidecar isolates nothing', 'selu-bridge' ), __( 'It uses the process runtime. Ask its operator to run it with Docker.', 'selu-bridge' ) ),
			default                 => Finding::good( __( 'The sidecar answers', 'selu-bridge' ), __( 'It runs the tools in containers.', 'selu-bridge' ) ),
		};
	}

	/**
	 * @param array{problems?: list<array{message: string}>, ...} $status A sidecar of release 0.2.0 lists none.
	 */
	private static function problems( array $status ): string {
		return implode( ' ', array_column( $status['problems'] ?? [], 'message' ) );
	}

	private static function cluster( ?string $warning ): Finding {
		return null === $warning
			? Finding::good( __( 'The sidecar answers', 'selu-bridge' ), __( 'It runs the tools in pods, on a cluster that enforces its network policy.', 'selu-bridge' ) )
			: Finding::recommended( __( 'The sidecar’s cluster does not confine the tools’ network', 'selu-bridge' ), $warning );
	}

	public static function adapter(): Finding {
		// The adapters start along with the REST server.
		rest_get_server();
		$copies = Copy::loaded();
		if ( [] === $copies ) {
			return self::no_adapter();
		}
		$oldest = $copies[0];
		return match ( true ) {
			version_compare( $oldest->version(), Adapter::OLDEST_VERSION, '<' ) => self::bad_adapter( __( 'The MCP Adapter is too old', 'selu-bridge' ), $oldest ),
			! Adapter::is_usable()                                              => self::bad_adapter( __( 'Two versions of the MCP Adapter are mixed', 'selu-bridge' ), $oldest ),
			! Adapter::has_started()                                            => Finding::critical(
				__( 'The MCP Adapter is loaded, but not started', 'selu-bridge' ),
				/* translators: %s: The name of a plugin or theme. */
				sprintf( __( '“%s” brings its code along without starting it. Install and activate the MCP Adapter plugin itself.', 'selu-bridge' ), $oldest->owner() )
			),
			/* translators: %s: A version number. */
			default                                                             => Finding::good( __( 'The MCP Adapter is active', 'selu-bridge' ), sprintf( __( 'Version %s is active.', 'selu-bridge' ), $oldest->version() ) ),
		};
	}

	private static function no_adapter(): Finding {
		$advice = [ __( 'Install and activate that plugin. Without it, agents can connect only through the program selu-bridge on their own computer.', 'selu-bridge' ) ];
		foreach ( Adapter::started() as $prefixed ) {
			/* translators: %s: The name of a plugin or theme. */
			$advice[] = sprintf( __( '“%s” has a private copy, which other plugins cannot use.', 'selu-bridge' ), Copy::of( $prefixed::class )->owner() );
		}
		return Finding::recommended( __( 'The MCP Adapter is not active', 'selu-bridge' ), implode( ' ', $advice ) );
	}

	/**
	 * It names no loaded version, because 0.3.0 calls itself 0.1.0.
	 */
	private static function bad_adapter( string $label, Copy $oldest ): Finding {
		/* translators: 1: The name of a plugin or theme, 2: A version number. */
		$advice = __( '“%1$s” loads an outdated copy of it, so agents have no address on this site. Activate the MCP Adapter plugin, version %2$s or newer. If this message stays, update “%1$s”, switch off its MCP feature, or deactivate it.', 'selu-bridge' );
		return Finding::critical( $label, sprintf( $advice, $oldest->owner(), Adapter::OLDEST_VERSION ) );
	}

	public static function passwords(): Finding {
		$label = __( 'Application passwords are off', 'selu-bridge' );
		return match ( true ) {
			wp_is_application_passwords_available() => Finding::good( __( 'Application passwords are on', 'selu-bridge' ), __( 'Agents log in with them.', 'selu-bridge' ) ),
			SignIn::is_on()                         => Finding::recommended( $label, __( 'Agents can connect only by signing in. To give one a password, allow them in your security plugin.', 'selu-bridge' ) ),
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
