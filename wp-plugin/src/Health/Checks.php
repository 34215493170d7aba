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
use SeluBridge\Sidecar\FirstFailures;
use SeluBridge\Sidecar\SiteIdentity;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Failure;

/**
 * Checks that the site is ready for agents. The Overview, Site Health, the connection test and the commands all use these checks.
 */
final class Checks {
	/**
	 * @return list<Finding>
	 */
	public static function all(): array {
		return [ ...self::sidecar(), self::adapter(), self::passwords(), ...self::tools(), ...self::operation(), ...SignInChecks::problems() ];
	}

	/**
	 * The only check that asks the sidecar.
	 *
	 * @return non-empty-list<Finding> About the sidecar, and then about its backups.
	 */
	public static function sidecar(): array {
		if ( ! Connection::current()->is_set() ) {
			return [ Finding::recommended( __( 'No sidecar is connected', 'selu-bridge' ), __( 'Connect one under Selu Bridge → Settings. It runs the tools.', 'selu-bridge' ) ) ];
		}
		try {
			SiteIdentity::check_address();
		} catch ( Failure $failure ) {
			return [ Finding::critical( __( 'The sidecar cannot be used', 'selu-bridge' ), $failure->getMessage() )->at( AdminPage::Overview->url() ) ];
		}
		return Monitor::findings();
	}

	/**
	 * @return list<Finding> What needs attention, and whether the owner would hear of an outage.
	 */
	public static function operation(): array {
		$monitoring = FirstFailures::is_watched( Connection::current() ) ? array_filter( [ Monitor::cron(), Outbox::problem() ] ) : [];
		return [ ...Attention::findings(), ...AssistantChecks::problems(), ...$monitoring ];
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

	/**
	 * @return list<Finding> None if held tools are all that is wrong, because operation() names those.
	 */
	public static function tools(): array {
		// The MCP Adapter reports errors if the abilities are read before it has started.
		rest_get_server();
		$released = Tool::released( Catalog::current()->tools );
		$not_held = array_filter( $released, static fn ( Tool $tool ): bool => ! $tool->is_held() );
		$problems = array_unique( array_filter( array_map( Registrar::why_withheld( ... ), $not_held ) ) );
		return match ( true ) {
			[] === $released        => [ Finding::recommended( __( 'No tool is released', 'selu-bridge' ), __( 'Agents see nothing until you release it.', 'selu-bridge' ) )->at( AdminPage::Tools->url() ) ],
			[] !== $problems        => [ Finding::recommended( __( 'Some released tools are not available', 'selu-bridge' ), implode( ' ', array_slice( $problems, 0, 3 ) ) )->at( AdminPage::Tools->url() ) ],
			$not_held === $released => [ Finding::good( __( 'Every released tool is available', 'selu-bridge' ), __( 'None is held, and none lacks anything.', 'selu-bridge' ) ) ],
			default                 => [],
		};
	}
}
