<?php

declare( strict_types=1 );

namespace SeluBridge\Cli;

use SeluBridge\Admin\Packages\PackageSummary;
use SeluBridge\Configuration\Sync;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Sidecar\Packages;
use SeluBridge\Sidecar\SiteIdentity;
use SeluBridge\Support\Failure;

/**
 * The commands that install, update and remove packages on the sidecar.
 *
 * @phpstan-import-type Inspection from Packages
 * @phpstan-import-type Package from Packages
 */
final class PackageCommands {
	private const UPDATE            = [ '[--update=<package>]' => 'The name or handle of the package that it replaces.', ...Command::YES ];
	private const POLL_MICROSECONDS = 250_000;

	#[Command( 'package list', 'Lists the installed packages.', Command::FORMAT, [ '%' ] )]
	public static function list( Input $input ): void {
		$input->output()->items( Packages::packages()['packages'], [ 'handle', 'name', 'capabilities', 'source', 'removed' ] );
	}

	#[Command(
		'package install',
		'Shows what a package asks for, installs it and syncs.',
		[ '<archive>' => 'A .tar.gz or .zip file, or its address.', '[--sha256=<checksum>]' => 'Refuse an archive with another checksum.', ...self::UPDATE ],
		[ '% weather.tar.gz', '% https://example.org/weather-2.tar.gz --update=weather --yes' ]
	)]
	public static function install( Input $input ): void {
		[ $archive, $sha256, $update ] = [ $input->arguments[0], $input->text( 'sha256' ) ?? '', self::replaced( $input ) ];
		self::finish( $input, str_contains( $archive, '://' ) ? Packages::inspect_url( $archive, $sha256, $update ) : Packages::inspect_file( Input::file( $archive ), basename( $archive ), $update, $sha256 ) );
	}

	#[Command(
		'package add-server',
		'Does the same for an ordinary MCP server.',
		[
			'<source>'                       => 'uvx://PACKAGE, npx://PACKAGE or an image. With -, standard input is an mcpServers snippet or a server.json.',
			'[--id=<id>]'                    => 'The capability’s id. It also chooses one of several servers in a snippet.',
			'[--system-packages=<packages>]' => 'Debian packages that it needs.',
			...self::UPDATE,
		],
		[ '% uvx://mcp-server-time', '% - --yes < server.json' ]
	)]
	public static function add_server( Input $input ): void {
		$update = self::replaced( $input );
		$source = '-' === $input->arguments[0] ? wp_scrub_utf8( Input::read( '-' ) ) : $input->arguments[0];
		self::finish( $input, Packages::inspect_server( [ 'source' => $source, 'id' => $input->text( 'id' ) ?? '', 'system_packages' => $input->text( 'system-packages' ) ?? '' ], $update ) );
	}

	#[Command(
		'package remove',
		'Removes a package from every site that shares this connection.',
		[ '<package>' => 'Its name or handle.', '[--delete-data]' => 'Also delete its stored data for all of these sites.', ...Command::YES ],
		[ '% weather' ]
	)]
	public static function remove( Input $input ): void {
		self::check_allowed();
		$package = self::find( $input->arguments[0] );
		$deletes = true === $input->flag( 'delete-data' );
		$input->confirm( "Remove {$package['name']} from every site that shares this connection, and " . ( $deletes ? 'delete its stored data for good?' : 'keep its stored data?' ) );
		Packages::remove( [ 'handle' => $package['handle'], 'delete_data' => $deletes ] );
		Sync::from( Connection::current() );
		Terminal::success( $deletes ? 'Removed, with its data.' : 'Removed. Its data is kept.' );
	}

	private static function check_allowed(): void {
		SiteIdentity::check_address();
		$refusal = Packages::site_refusal();
		if ( null !== $refusal ) {
			throw Failure::invalid( "{$refusal} The sidecar’s operator can change packages, with “selu-bridge install” and “selu-bridge remove”." );
		}
	}

	/**
	 * @return string The handle of the package to replace, or empty.
	 */
	private static function replaced( Input $input ): string {
		self::check_allowed();
		$name = $input->text( 'update' );
		return null === $name ? '' : self::find( $name )['handle'];
	}

	/**
	 * @return Package
	 */
	private static function find( string $name ): array {
		$found = array_values( array_filter( Packages::packages()['packages'], static fn ( array $package ): bool => in_array( $name, [ $package['handle'], $package['name'] ], true ) ) );
		return 1 === count( $found ) ? $found[0] : throw Remedies::failure( [] === $found ? "There is no package {$name}." : "Several packages are called {$name}. Use a handle.", 'package list' );
	}

	/**
	 * @param Inspection $inspection
	 */
	private static function finish( Input $input, array $inspection ): void {
		Terminal::lines( "{$inspection['name']}, from {$inspection['source']} (SHA-256 {$inspection['sha256']})" );
		foreach ( $inspection['capabilities'] as $capability ) {
			Terminal::lines( "{$capability['id']}: {$capability['description']}" );
			foreach ( array_filter( PackageSummary::facts( $capability ) ) as $label => $fact ) {
				Terminal::lines( "    {$label}: {$fact}" );
			}
		}
		Terminal::lines( ...$inspection['notes'] ?? [] );
		Terminal::warn( ...$inspection['warnings'], ...( null === $inspection['replaces'] ? [] : [ PackageSummary::replacing( $inspection['replaces'] ) ] ) );
		$input->confirm( 'Install it?' );
		$job = Packages::job( Packages::install( $inspection['staged'] ) );
		while ( 'running' === $job['state'] ) {
			usleep( self::POLL_MICROSECONDS );
			$job = Packages::job( $job['id'] );
		}
		if ( 'failed' === $job['state'] ) {
			throw Failure::invalid( Packages::why_failed( $job ) );
		}
		SiteCommands::sync();
	}
}
