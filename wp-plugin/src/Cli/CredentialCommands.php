<?php

declare( strict_types=1 );

namespace SeluBridge\Cli;

use SeluBridge\Credentials\Credentials;
use SeluBridge\Credentials\EnteredSecret;
use SeluBridge\Support\Failure;

/**
 * The commands for capabilities' secrets, which are taken only from standard input and never printed.
 */
final class CredentialCommands {
	private const NAMED = [ ...Command::CAPABILITY, '<name>' => 'The credential’s name. For one that each user has of their own, add --user.' ];

	#[Command(
		'credential list',
		'Lists the site’s credentials and whether they are set. With --user, also that user’s own.',
		[ '[<capability>]' => 'Only this capability’s.', ...Command::FORMAT ],
		[ '%', '% weather --user=anna' ]
	)]
	public static function list( Input $input ): void {
		$rows = [];
		foreach ( $input->capabilities() as $capability ) {
			$own = is_user_logged_in() ? $capability->user_credentials( get_current_user_id() )->describe() : [];
			foreach ( [ ...$capability->site_credentials()->describe(), ...$own ] as $credential ) {
				$rows[] = [ 'capability' => $capability->definition->id ] + $credential;
			}
		}
		$input->output()->items( $rows, [ 'name', 'capability', 'scope', 'required', 'status' ] );
	}

	#[Command( 'credential set', 'Stores a credential, which it reads from standard input.', self::NAMED, [ '% weather API_KEY < key.txt' ] )]
	public static function set( Input $input ): void {
		$holder = self::holder( $input );
		$secret = EnteredSecret::cleaned( Input::read( '-' ) );
		$holder->change( [ $input->arguments[1] => '' === $secret ? throw Failure::invalid( 'Standard input is empty. Pipe the credential into this command.' ) : $secret ] );
		Terminal::success( "Stored {$input->arguments[1]}." );
	}

	#[Command( 'credential delete', 'Deletes a credential.', [ ...self::NAMED, ...Command::YES ], [ '% weather API_KEY --yes' ] )]
	public static function delete( Input $input ): void {
		$holder = self::holder( $input );
		$input->confirm( "Delete {$input->arguments[1]}?" );
		$holder->change( [ $input->arguments[1] => null ] );
		Terminal::success( "Deleted {$input->arguments[1]}." );
	}

	private static function holder( Input $input ): Credentials {
		$capability = $input->capability();
		$id         = $capability->definition->id;
		return match ( array_column( $capability->definition->credentials, 'scope', 'name' )[ $input->arguments[1] ] ?? null ) {
			'system' => $capability->site_credentials(),
			'user'   => $capability->user_credentials( $input->user( 'the user whose credential it is' )->ID ),
			// The name is not quoted, in case the secret was typed in its place.
			default  => throw Remedies::failure( "{$id} has no credential of that name.", "credential list {$id}" ),
		};
	}
}
