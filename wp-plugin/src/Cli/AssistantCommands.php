<?php

declare( strict_types=1 );

namespace SeluBridge\Cli;

use SeluBridge\Assistant\Model;
use SeluBridge\Assistant\ModelKey;
use SeluBridge\Assistant\Usage;
use SeluBridge\Support\Failure;

/**
 * The commands for the assistant's model and usage. Its settings and tools belong to `setting` and `tool`.
 */
final class AssistantCommands {
	#[Command( 'assistant models', 'Lists the models of the site’s AI providers that can use tools.', Command::FORMAT, [ '%' ] )]
	public static function models( Input $input ): void {
		$missing = Model::why_no_client();
		$input->output()->items( null === $missing ? Model::choices() : throw Failure::invalid( $missing ), [ 'model', 'provider', 'label' ] );
	}

	#[Command( 'assistant set-key', 'Stores the key for assistant_base_url, which it reads from standard input.', [], [ '% < key.txt' ] )]
	public static function set_key(): void {
		ModelKey::set( Input::read( '-' ) );
		Terminal::success( 'Stored the key.' );
	}

	#[Command( 'assistant delete-key', 'Deletes the key for assistant_base_url.', Command::YES, [ '% --yes' ] )]
	public static function delete_key( Input $input ): void {
		$input->confirm( 'Delete the key?' );
		ModelKey::delete();
		Terminal::success( 'Deleted the key.' );
	}

	#[Command( 'assistant usage', 'Lists each day’s messages and tokens, for the last 30 days.', Command::FORMAT, [ '%', '% --format=csv' ] )]
	public static function usage( Input $input ): void {
		$input->output()->items( Usage::days(), [ 'date', 'messages', 'tokens', 'budget_spent' ] );
	}
}
