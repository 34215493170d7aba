<?php

declare( strict_types=1 );

namespace SeluBridge\Cli;

use Attribute;

/**
 * Makes a static method a subcommand of `wp selu-bridge`, and holds its help. Like WP-CLI's own, help is not translated.
 */
#[Attribute( Attribute::TARGET_METHOD )]
final class Command {
	public const CAPABILITY = [ '<capability>' => 'The capability’s id.' ];
	public const YES        = [ '[--yes]' => 'Do not ask for confirmation.' ];
	public const FORMAT     = [
		'[--field=<field>]'   => 'Print only the value of this field.',
		'[--fields=<fields>]' => 'Print these fields, separated by commas, or "all".',
		'[--format=<format>]' => 'One of table (the default), csv, json and yaml. A list also takes count and ids.',
	];

	/**
	 * @param array<string, string> $options  Descriptions, by synopsis.
	 * @param list<string>          $examples Shell lines, in which % stands for the command.
	 */
	public function __construct( public readonly string $name, private readonly string $summary, private readonly array $options, private readonly array $examples ) {
	}

	/**
	 * @return array<string, string> As WP_CLI::add_command() takes it.
	 */
	public function help(): array {
		$options  = array_map( static fn ( string $synopsis, string $text ): string => "{$synopsis}\n: {$text}", array_keys( $this->options ), $this->options );
		$examples = array_map( fn ( string $line ): string => '    $ ' . str_replace( '%', "wp selu-bridge {$this->name}", $line ), $this->examples );
		return [
			'shortdesc' => $this->summary,
			// WP-CLI checks no argument of a command whose synopsis is empty.
			'synopsis'  => implode( ' ', array_keys( $this->options ) ) . ' ',
			'longdesc'  => implode( "\n\n", [ ...( [] === $options ? [] : [ '## OPTIONS', ...$options ] ), '## EXAMPLES', implode( "\n", $examples ) ] ),
		];
	}
}
