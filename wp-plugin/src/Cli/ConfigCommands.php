<?php

declare( strict_types=1 );

namespace SeluBridge\Cli;

use SeluBridge\Configuration\Document;
use SeluBridge\Configuration\Plan;
use WP_CLI;

/**
 * The commands for the site's configuration as one document.
 */
final class ConfigCommands {
	private const FILE = [ '<file>' => 'The document, or - for standard input.' ];

	#[Command( 'config export', 'Prints the site’s configuration, which holds no secret.', [], [ '% > shop.json' ] )]
	public static function export(): void {
		// JSON leaves some control codes as they are. Spelled out, they mean the same.
		WP_CLI::line( Terminal::text( rtrim( Document::export() ) ) );
	}

	#[Command(
		'config diff',
		'Shows what applying a configuration would change.',
		[ ...self::FILE, '[--exit-code]' => 'Exit with 2 if anything would change.', ...Command::FORMAT ],
		[ '% shop.json', '% shop.json --format=json' ]
	)]
	public static function diff( Input $input ): void {
		$report = Plan::from_text( Input::read( $input->arguments[0] ) )->report;
		if ( $input->asks_for_format() ) {
			$input->output()->item( $report->to_array() );
		} else {
			Terminal::lines( ...$report->lines() );
		}
		if ( [] !== $report->changes && true === $input->flag( 'exit-code' ) ) {
			WP_CLI::halt( 2 );
		}
	}

	#[Command( 'config apply', 'Makes the site match a configuration: all of it, or nothing.', [ ...self::FILE, ...Command::YES ], [ '% shop.json', '% - --yes < shop.json' ] )]
	public static function apply( Input $input ): void {
		$plan = Plan::from_text( Input::read( $input->arguments[0] ) );
		Terminal::lines( ...$plan->report->lines() );
		if ( [] !== $plan->report->changes ) {
			$input->confirm( 'Apply these changes?' );
		}
		$report = $plan->apply();
		Terminal::warn( ...array_diff( $report->warnings, $plan->report->warnings ) );
		if ( [] !== $report->held ) {
			Terminal::warn( 'Held: ' . implode( ', ', $report->held ) . '. ' . Remedies::sentence( [ 'accept <capability>' ] ) );
		}
		if ( [] !== $report->credentials ) {
			Terminal::warn( 'Credentials are still to be set. ' . Remedies::sentence( [ 'credential set <capability> <name>' ] ) );
		}
		Terminal::success( [] === $report->changes ? 'Nothing has changed.' : 'The configuration has been applied.' );
	}
}
