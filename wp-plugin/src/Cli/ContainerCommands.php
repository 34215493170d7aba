<?php

declare( strict_types=1 );

namespace SeluBridge\Cli;

use SeluBridge\Sidecar\Management;
use SeluBridge\Support\Readable;

/**
 * The commands for a capability's containers on this site.
 */
final class ContainerCommands {

	#[Command( 'container list', 'Lists the running containers.', [ '[<capability>]' => 'Only this capability’s.', ...Command::FORMAT ], [ '%' ] )]
	public static function list( Input $input ): void {
		$rows = [];
		foreach ( ( [] === $input->arguments ? Management::status() : Management::report( $input->capability() ) )['containers'] as $container ) {
			$rows[] = [ 'user' => 'spare' === $container['state'] ? null : self::whose( $container['user'] ), 'started_at' => Terminal::time( $container['started_at'] ) ] + $container;
		}
		$input->output()->items( $rows, [ 'capability', 'user', 'state', 'calls', 'started_at' ] );
	}

	#[Command( 'container limits', 'Shows what a capability’s containers may use, and the size of its data.', [ ...Command::CAPABILITY, ...Command::FORMAT ], [ '% bike-workshop --field=data_bytes' ] )]
	public static function limits( Input $input ): void {
		$report = Management::report( $input->capability() );
		$input->output()->item( [ 'runtime' => $report['runtime']['name'] ] + $report['limits'] + [ 'data_bytes' => $report['data_bytes'] ] );
	}

	#[Command( 'container logs', 'Prints what a capability’s containers have written lately, with credentials masked.', Command::CAPABILITY, [ '% bike-workshop' ] )]
	public static function logs( Input $input ): void {
		$logs = Management::report( $input->capability() )['logs'];
		foreach ( $logs as $log ) {
			Terminal::lines( sprintf( 'For %s, from %s until %s. %s', self::whose( $log['user'] ), (string) Terminal::time( $log['started_at'] ), Terminal::time( $log['ended_at'] ) ?? 'now', $log['failure'] ?? '' ) );
			Terminal::quote( $log['text'] ?? 'Its log could not be read.' );
		}
		if ( [] === $logs ) {
			Terminal::warn( 'It has written nothing since the sidecar started.' );
		}
	}

	#[Command( 'container stop', 'Stops a capability’s containers. The next call starts one.', Command::CAPABILITY, [ '% bike-workshop' ] )]
	public static function stop( Input $input ): void {
		Management::stop( $input->capability() );
		Terminal::success( 'Stopped.' );
	}

	#[Command( 'container restart', 'Restarts a capability.', Command::CAPABILITY, [ '% bike-workshop' ] )]
	public static function restart( Input $input ): void {
		Management::restart( $input->capability() );
		Terminal::success( 'Restarted.' );
	}

	private static function whose( ?string $user ): string {
		return null === $user ? 'all users' : Readable::user( (int) $user );
	}
}
