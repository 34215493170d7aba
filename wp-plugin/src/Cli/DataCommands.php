<?php

declare( strict_types=1 );

namespace SeluBridge\Cli;

use SeluBridge\Calls\DataChange;
use SeluBridge\Sidecar\Management;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Urls;

/**
 * The commands for the data that a capability keeps for this site.
 *
 * @mago-ignore lint:use-wp-functions WP_Filesystem may ask for an FTP login.
 */
final class DataCommands {

	#[Command( 'data backup', 'Writes a backup of a capability’s data.', [ ...Command::CAPABILITY, '<file>' => 'The .tar.gz file to write.', ...Command::YES ], [ '% bike-workshop bookings.tar.gz' ] )]
	public static function back_up( Input $input ): void {
		$capability = $input->capability();
		$file       = $input->arguments[1];
		if ( '-' === $file || ( file_exists( $file ) && ! is_file( $file ) ) || ! is_dir( dirname( $file ) ) || ! wp_is_writable( dirname( $file ) ) ) {
			throw Failure::invalid( "“{$file}” cannot be written. Name a file in a folder that this user may write to." );
		}
		if ( file_exists( $file ) ) {
			$input->confirm( "Replace {$file}?" );
		}
		// Private from the start, and an earlier backup outlasts a failure.
		$draft = (string) tempnam( dirname( $file ), 'selu-bridge-' );
		try {
			Management::back_up( $capability, $draft );
			if ( ! rename( $draft, $file ) ) {
				throw Failure::invalid( "“{$file}” could not be replaced. Name another file." );
			}
		} finally {
			if ( file_exists( $draft ) ) {
				unlink( $draft );
			}
		}
		Terminal::success( "Wrote {$file}." );
	}

	#[Command( 'data restore', 'Replaces a capability’s data with a backup.', [ ...Command::CAPABILITY, '<file>' => 'The backup.', ...Command::YES ], [ '% bike-workshop bookings.tar.gz' ] )]
	public static function restore( Input $input ): void {
		$capability = $input->capability();
		$file       = Input::file( $input->arguments[1] );
		$input->confirm( "Replace all that {$capability->definition->id} has stored for " . Urls::site_address() . '?' );
		DataChange::restore( $capability, $file );
		Terminal::success( 'The backup is restored.' );
	}

	#[Command( 'data delete', 'Deletes a capability’s data for good.', [ ...Command::CAPABILITY, ...Command::YES ], [ '% bike-workshop' ] )]
	public static function delete( Input $input ): void {
		$capability = $input->capability();
		$input->confirm( "Delete all that {$capability->definition->id} has stored for " . Urls::site_address() . ', for good?' );
		DataChange::delete( $capability );
		Terminal::success( 'The data is deleted.' );
	}
}
