<?php

declare( strict_types=1 );

namespace SeluBridge\Cli;

use ReflectionClass;
use SeluBridge\Lifecycle\Upgrade;
use SeluBridge\Support\Failure;
use WP_CLI;

/**
 * Registers `wp selu-bridge`, and reports its commands' failures.
 */
final class Commands {
	private const OWNERS = [
		AgentCommands::class,
		ApprovalCommands::class,
		AssistantCommands::class,
		CallCommands::class,
		CapabilityCommands::class,
		ConfigCommands::class,
		ContainerCommands::class,
		CredentialCommands::class,
		DataCommands::class,
		HostCommands::class,
		PackageCommands::class,
		SettingCommands::class,
		SiteCommands::class,
		StaffCommands::class,
		ToolCommands::class,
		VersionCommands::class,
	];
	private const GROUPS = [
		''           => 'Manages Selu Bridge, which gives AI agents tools that run in containers.',
		'agent'      => 'Makes passwords for agents, and shows what they see.',
		'approval'   => 'Approves or declines the calls that wait for staff.',
		'assistant'  => 'Manages the model behind the site’s chat, and shows its usage.',
		'call'       => 'Reads the record of calls.',
		'capability' => 'Lists capabilities, and decides what they may reach.',
		'config'     => 'Exports, compares and applies the site’s configuration.',
		'connection' => 'Manages the agents that people have connected by signing in.',
		'container'  => 'Manages the containers of a capability.',
		'credential' => 'Manages the secrets that capabilities need.',
		'data'       => 'Backs up, restores and deletes the stored data of a capability.',
		'host'       => 'Manages the hosts that a capability may reach.',
		'package'    => 'Installs and removes packages on the sidecar.',
		'setting'    => 'Manages the settings of the site or of a capability.',
		'site'       => 'Manages the id under which the sidecar keeps this site’s data.',
		'staff'      => 'Chooses the roles that are staff.',
		'tool'       => 'Lists, releases and runs tools.',
		'version'    => 'Compares the versions of a capability, and goes back.',
	];

	public static function register(): void {
		foreach ( self::GROUPS as $name => $summary ) {
			// To WP-CLI, a class with only static methods is an empty group.
			WP_CLI::add_command( rtrim( "selu-bridge {$name}" ), self::class, [ 'shortdesc' => $summary ] );
		}
		foreach ( self::OWNERS as $owner ) {
			foreach ( ( new ReflectionClass( $owner ) )->getMethods() as $method ) {
				foreach ( $method->getAttributes( Command::class ) as $attribute ) {
					$command = $attribute->newInstance();
					$run     = static fn ( array $arguments, array $options ) => self::run( $command, static fn (): mixed => $method->invoke( null, new Input( $arguments, $options ) ) );
					WP_CLI::add_command( "selu-bridge {$command->name}", $run, $command->help() );
				}
			}
		}
	}

	/**
	 * @param callable(): mixed $work
	 */
	private static function run( Command $command, callable $work ): void {
		// WordPress offers application passwords only to a request over HTTPS, as the site's real ones are.
		if ( wp_is_using_https() ) {
			// @mago-expect lint:validated-sanitized-input It is only set.
			$_SERVER['HTTPS'] = 'on';
		}
		try {
			Upgrade::run();
			$work();
		} catch ( Failure $failure ) {
			WP_CLI::error( Terminal::text( Remedies::explain( $failure, $command->name ) ) );
		}
	}
}
