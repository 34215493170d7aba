<?php

declare( strict_types=1 );

namespace SeluBridge\Cli;

use SeluBridge\Abilities\Registrar;
use SeluBridge\Admin\Agents\ClientConfigurations;
use SeluBridge\Admin\Agents\ToolPreview;
use SeluBridge\Auth\AgentAccounts;
use SeluBridge\Auth\AgentConnection;
use SeluBridge\Auth\AgentConnections;
use SeluBridge\Auth\Caller;
use SeluBridge\Auth\SignIn;
use SeluBridge\Auth\Staff;
use SeluBridge\Catalog\Tool;
use SeluBridge\Support\Readable;
use SeluBridge\Support\Validate;
use WP_CLI;

/**
 * The commands for agents: their passwords, their tools, and those that were connected by signing in.
 */
final class AgentCommands {

	#[Command(
		'agent create',
		'Makes an agent’s password, and prints it once.',
		[
			'<login>'             => 'The user that the agent logs in as.',
			'[--role=<role>]'     => 'Create that user with this role, only for the agent.',
			'[--name=<name>]'     => 'A name for the password.',
			'[--client=<client>]' => 'Print the configuration for claude-code, claude-desktop, codex, cursor, vs-code or antigravity.',
			'[--porcelain]'       => 'Print only the password.',
		],
		[ '% shop-agent --role=customer --client=claude-code', '% anna --porcelain' ]
	)]
	public static function create( Input $input ): void {
		$client  = $input->text( 'client' );
		$names   = array_keys( ( new ClientConfigurations( '', '' ) )->all() );
		$clients = array_combine( array_map( static fn ( string $name ): string => sanitize_title( $name ), $names ), $names );
		$chosen  = null === $client ? null : $clients[ $client ] ?? throw Validate::not_one_of( '--client', $client, array_keys( $clients ) );
		$issued  = AgentAccounts::issue_to( $input->arguments[0], $input->text( 'role' ) ?? '', $input->text( 'name' ) );
		if ( user_can( (int) username_exists( $issued['login'] ), Staff::PERMISSION ) ) {
			Terminal::warn( 'This user is staff, so the agent may see and change other people’s data.' );
		}
		if ( null !== $chosen ) {
			WP_CLI::line( Terminal::text( ( new ClientConfigurations( $issued['login'], $issued['password'] ) )->all()[ $chosen ][1] ) );
		} else {
			Terminal::lines( true === $input->flag( 'porcelain' ) ? $issued['password'] : "The password for {$issued['login']}, shown only now: {$issued['password']}" );
		}
	}

	#[Command( 'agent tools', 'Lists the tools that a user’s agent is offered.', [ '<login>' => 'The user.', ...Command::FORMAT ], [ '% anna' ] )]
	public static function tools( Input $input ): void {
		$describe = static fn ( Tool $tool ): array => [ 'name' => $tool->definition->mcp_name, 'tokens' => $tool->tokens(), 'description' => $tool->description() ];
		$input->output()->items( array_map( $describe, Registrar::offered_to( Caller::agent_of( ToolPreview::member( $input->arguments[0] ) ) ) ), [ 'name', 'tokens' ] );
	}

	#[Command( 'connection list', 'Lists the connected agents.', [ '[--search=<text>]' => 'Only those of this user or agent.', ...Command::FORMAT ], [ '% --search=anna' ] )]
	public static function connections( Input $input ): void {
		[ $condition, $values ] = AgentConnections::matching( $input->text( 'search' ) ?? '' );
		$describe               = static fn ( AgentConnection $connection ): array => [
			'id'           => $connection->id,
			'agent'        => $connection->label(),
			'user'         => Readable::user( $connection->user_id ),
			'connected_at' => Terminal::time( $connection->created_at ),
			'used_at'      => Terminal::time( $connection->used_at ),
		];
		$found                  = SignIn::has_tables() ? AgentConnections::where( "{$condition} ORDER BY used_at DESC, id", ...$values ) : [];
		$input->output()->items( array_map( $describe, $found ), [ 'id', 'agent', 'user', 'connected_at', 'used_at' ] );
	}

	#[Command( 'connection end', 'Disconnects agents, and cancels their open calls.', [ '<id>...' => 'The connections’ ids.', ...Command::YES ], [ '% $(wp selu-bridge connection list --search=anna --format=ids)' ] )]
	public static function end( Input $input ): void {
		foreach ( $input->arguments as $id ) {
			$connection = ( SignIn::has_tables() ? AgentConnections::find( $id ) : null ) ?? throw Remedies::failure( "There is no connection {$id}.", 'connection list' );
			Terminal::lines( Readable::user( $connection->user_id ) . ": {$connection->label()}" );
		}
		$input->confirm( 'Disconnect?' );
		array_map( AgentConnections::end( ... ), $input->arguments );
		Terminal::success( 'Disconnected.' );
	}
}
