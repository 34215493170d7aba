<?php

declare( strict_types=1 );

namespace SeluBridge\Cli;

use SeluBridge\Abilities\Registrar;
use SeluBridge\Admin\Ui\Labels;
use SeluBridge\Calls\TypedArguments;
use SeluBridge\Catalog\Availability;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Confirm;
use SeluBridge\Catalog\Exposure;
use SeluBridge\Catalog\Tool;
use SeluBridge\Configuration\DescriptionAdvice;
use SeluBridge\Configuration\ToolRules;
use SeluBridge\Configuration\ToolsChange;
use SeluBridge\Files\FileStore;
use SeluBridge\Json;
use SeluBridge\Rest\CatalogRoutes;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Readable;
use SeluBridge\Support\Validate;
use WP_CLI;
use WP_Error;

/**
 * The commands that list tools, change their rules and run them.
 */
final class ToolCommands {
	private const TOOL = [ '<tool>' => 'The tool’s name, such as bike-workshop/free-slots.' ];
	private const RULE = [
		'<tool>...'                         => 'Tools’ names. A capability’s id stands for all of its tools.',
		'[--roles=<roles>]'                 => 'The roles that may call them, separated by commas. A new tool has only administrator.',
		'[--suggested-roles]'               => 'Use the roles that each tool’s author suggests, unless roles were chosen before.',
		'[--confirm=<who>]'                 => 'Who approves each call: none, caller or staff.',
		'[--rate-limit=<limit>]'            => 'How often one user may call: CALLS/SECONDS, or none.',
		'[--deduplicate-seconds=<seconds>]' => 'For how long an identical call gets the first one’s answer, or "default".',
		'[--email-staff]'                   => 'Email staff after each success. --no-email-staff ends that.',
		'[--assistant=<use>]'               => 'For whom the site’s assistant may use them: off, signed_in or visitors.',
		'[--description=<text>]'            => 'What agents read. An empty text brings the author’s back.',
	];

	#[Command(
		'tool list',
		'Lists tools with their rules.',
		[ '[<capability>]' => 'Only this capability’s.', '[--exposure=<exposure>]' => 'Only those that are off, internal or released.', '[--held]' => 'Only those that are held.', ...Command::FORMAT ],
		[ '%', '% bike-workshop --exposure=released --field=name' ]
	)]
	public static function list( Input $input ): void {
		[ $exposure, $held ] = [ $input->text( 'exposure' ), $input->flag( 'held' ) ];
		ToolRules::checked( null === $exposure ? [] : [ 'exposure' => $exposure ] );
		$matches = static fn ( Tool $tool ): bool => in_array( $exposure, [ null, $tool->exposure->value ], true ) && in_array( $held, [ null, $tool->is_held() ], true );
		$tools   = array_filter( array_merge( ...array_column( $input->capabilities(), 'tools' ) ), $matches );
		$input->output()->items( array_map( CatalogRoutes::describe( ... ), $tools ), [ 'name', 'exposure', 'roles', 'confirm', 'held' ] );
	}

	#[Command( 'tool get', 'Shows a tool’s rule and definition.', [ ...self::TOOL, ...Command::FORMAT ], [ '% bike-workshop/book-appointment --field=input_schema' ] )]
	public static function get( Input $input ): void {
		$tool = self::named( $input->arguments[0] );
		$more = [ 'input_schema' => $tool->details()->input_schema, 'output_schema' => $tool->details()->output_schema, 'advice' => DescriptionAdvice::stored( $tool, $tool->description() ) ];
		$input->output()->item( CatalogRoutes::describe( $tool ) + $more );
	}

	#[Command(
		'tool release',
		'Releases tools to agents, and grants what their capabilities ask for.',
		[ ...self::RULE, ...Command::YES ],
		[ '% bike-workshop/free-slots bike-workshop/book-appointment --roles=customer', '% bike-workshop --suggested-roles --yes' ]
	)]
	public static function release( Input $input ): void {
		self::change( $input, Exposure::Released->value );
	}

	#[Command(
		'tool update',
		'Changes the given parts of tools’ rules.',
		[ ...self::RULE, '[--exposure=<exposure>]' => 'One of off, internal and released.', ...Command::YES ],
		[ '% bike-workshop/book-appointment --confirm=staff --rate-limit=5/3600', '% bike-workshop --exposure=off' ]
	)]
	public static function update( Input $input ): void {
		self::change( $input, $input->text( 'exposure' ) );
	}

	#[Command(
		'tool run',
		'Runs a tool as --user, and prints its answer. The call is real, and obeys the tool’s rule.',
		[
			...self::TOOL,
			'[<arguments>]'       => 'One JSON object, or - for standard input.',
			'[--attach=<files>]'  => 'Files for a tool that takes attachments, separated by commas.',
			'[--format=<format>]' => 'One of text (the default) and json.',
		],
		[ '% bike-workshop/next-free --user=admin --format=json', '% bike-workshop/book-appointment - --user=anna < booking.json' ]
	)]
	public static function run( Input $input ): void {
		$tool      = self::named( $input->arguments[0] );
		$files     = new FileStore( $input->user( 'the user who calls' ) );
		$format    = $input->text( 'format' ) ?? 'text';
		$json      = $input->arguments[1] ?? '{}';
		$arguments = TypedArguments::read( '-' === $json ? Input::read( '-' ) : $json );
		Validate::value( '--format', $format, [ 'type' => 'string', 'enum' => [ 'text', 'json' ] ] );
		foreach ( array_map( Input::file( ... ), $input->list( 'attach' ) ?? [] ) as $path ) {
			$stored                   = $files->put( $path, basename( $path ), (string) wp_check_filetype( $path, wp_get_mime_types() )['type'] );
			$arguments                = (array) $arguments;
			$arguments['attachments'] = [ ...(array) ( $arguments['attachments'] ?? [] ), [ 'artifact_id' => $stored['artifact_id'] ] ];
		}
		$answer = Registrar::execute( $tool, $arguments );
		if ( $answer instanceof WP_Error ) {
			throw self::failure( $answer, $tool );
		}
		/** @var array{pending?: array{id: string}} $answer */
		WP_CLI::line( 'json' === $format ? Json::encode( $answer, JSON_UNESCAPED_SLASHES ) : Readable::lines( $answer ) );
		if ( array_key_exists( 'pending', $answer ) ) {
			Terminal::warn( 'The call has not ended. Do not run it again. ' . Remedies::sentence( [ "call get {$answer['pending']['id']}" ] ) );
		}
	}

	private static function named( string $name ): Tool {
		return Catalog::current()->tool( Catalog::current()->by_mcp_name( $name )->ability ?? $name );
	}

	private static function change( Input $input, ?string $exposure ): void {
		$rule  = self::rule( $input ) + ( null === $exposure ? [] : [ 'exposure' => $exposure ] );
		$tools = array_merge( ...array_map( static fn ( string $name ): array => Catalog::current()->capabilities[ $name ]->tools ?? [ self::named( $name ) ], $input->arguments ) );
		if ( [] === $rule && true !== $input->flag( 'suggested-roles' ) ) {
			throw Failure::invalid( 'Name something to change, such as --roles or --confirm.' );
		}
		ToolRules::checked( $rule );
		$change = new ToolsChange( $tools, Exposure::tryFrom( $exposure ?? '' ) );
		$of     = static fn ( Tool $tool ): array => $rule + ( true === $input->flag( 'suggested-roles' ) ? [ 'roles' => ToolsChange::suggested_roles( $tool ) ] : [] );
		if ( null !== $exposure && Exposure::Off->value !== $exposure ) {
			self::ask( $input, $change, $of, $exposure );
		}
		$change->apply( $of );
		$stored = array_map( static fn ( Tool $tool ): Tool => Catalog::current()->tool( $tool->ability ), $change->tools );
		Terminal::warn( ...array_unique( array_filter( array_map( Availability::why_unavailable( ... ), array_values( $stored ) ) ) ) );
		foreach ( array_key_exists( 'description', $rule ) ? $stored : [] as $tool ) {
			Terminal::lines( ...array_map( strval( ... ), DescriptionAdvice::checked( $tool, $tool->description() ) ) );
		}
		Terminal::success( 'Saved ' . implode( ', ', array_keys( $stored ) ) . '.' );
	}

	/**
	 * @param callable(Tool): array<string, mixed> $of What changes for a tool.
	 */
	private static function ask( Input $input, ToolsChange $change, callable $of, string $exposure ): void {
		foreach ( $change->tools as $tool ) {
			/** @var array{roles: list<string>, confirm: string} $rule */
			$rule = $of( $tool ) + [ 'roles' => $tool->roles, 'confirm' => $tool->confirm->value ];
			Terminal::lines( sprintf( '%s: %s. Roles: %s. %s.', $tool->ability, $tool->effect(), Labels::roles( $rule['roles'] ), Confirm::from( $rule['confirm'] )->label() ) );
		}
		array_map( CapabilityCommands::show_requests( ... ), $change->capabilities() );
		$input->confirm( Exposure::Released->value === $exposure ? 'Release to agents, which can misunderstand or be misled?' : 'Make internal?' );
	}

	/**
	 * @return array<string, mixed> The parts of a rule that the options name, apart from the exposure.
	 */
	private static function rule( Input $input ): array {
		$given   = [ 'roles' => $input->list( 'roles' ), 'confirm' => $input->text( 'confirm' ), 'description' => $input->text( 'description' ), 'email_staff' => $input->flag( 'email-staff' ), 'assistant' => $input->text( 'assistant' ) ];
		$rule    = array_diff_key( $given, array_filter( $given, is_null( ... ) ) );
		$seconds = $input->text( 'deduplicate-seconds' );
		$limit   = $input->text( 'rate-limit' );
		if ( null !== $seconds ) {
			$rule['deduplicate_seconds'] = 'default' === $seconds ? null : Input::scalar( $seconds );
		}
		if ( null !== $limit ) {
			$numbers            = array_map( Input::scalar( ... ), explode( '/', $limit ) );
			$rule['rate_limit'] = match ( true ) {
				'none' === $limit       => null,
				2 === count( $numbers ) => [ 'calls' => $numbers[0], 'seconds' => $numbers[1] ],
				default                 => throw Validate::not_one_of( '--rate-limit', $limit, [ 'CALLS/SECONDS', 'none' ] ),
			};
		}
		return $rule;
	}

	private static function failure( WP_Error $error, Tool $tool ): Failure {
		$reason   = str_replace( 'selu_bridge_', '', (string) $error->get_error_code() );
		$id       = $tool->capability->definition->id;
		/** @var array{ran: string, call_id: string, status: int} $data */
		$data     = (array) $error->get_error_data() + [ 'ran' => 'no', 'call_id' => '', 'status' => 500 ];
		$commands = match ( true ) {
			'no' !== $data['ran']             => [ "call get {$data['call_id']}", "container logs {$id}" ],
			'forbidden' !== $reason           => [],
			! $tool->capability->is_granted() => [ "capability grant {$id}" ],
			default                           => [ "tool get {$tool->ability}", "tool update {$tool->ability} --roles=<roles>" ],
		};
		return new Failure( $reason, $error->get_error_message(), $data['status'], $data['ran'], [ 'commands' => $commands ] );
	}
}
