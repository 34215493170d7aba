<?php

declare( strict_types=1 );

namespace SeluBridge\Cli;

use Generator;
use SeluBridge\Admin\Activity\CallFilter;
use SeluBridge\Admin\Activity\CsvExport;
use SeluBridge\Admin\Ui\Labels;
use SeluBridge\Calls\Pending;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Retention;
use SeluBridge\Sidecar\CallLog;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Validate;

/**
 * The commands that read the ledger.
 */
final class CallCommands {
	private const USUAL_LIMIT = 100;
	private const PAYLOADS    = [ 'arguments' => null, 'answer' => null ];

	#[Command(
		'call list',
		'Lists calls, newest first.',
		[
			'[--tool=<tool>]'    => 'Only calls of this tool.',
			'[--state=<state>]'  => 'Only those that are done, failed, refused, repeat, waiting, running, job, declined or expired.',
			'[--from=<date>]'    => 'From this day on, as YYYY-MM-DD in the site’s time zone.',
			'[--until=<date>]'   => 'Up to and including this day.',
			'[--search=<text>]'  => 'A user’s login or email address, or a call’s id.',
			'[--limit=<number>]' => 'At most so many, or "all". The default is 100, and all for --format=count.',
			...Command::FORMAT,
		],
		[ '% --state=failed', '% --from=2030-01-01 --limit=all --fields=all --format=csv > calls.csv' ]
	)]
	public static function list( Input $input ): void {
		$limit = $input->text( 'limit' ) ?? ( 'count' === $input->text( 'format' ) ? 'all' : (string) self::USUAL_LIMIT );
		$most  = 'all' === $limit ? PHP_INT_MAX : Input::scalar( $limit );
		$state = $input->text( 'state' ) ?? '';
		if ( ! is_int( $most ) || $most < 1 ) {
			throw Validate::not_one_of( '--limit', $limit, [ '1 or more', 'all' ] );
		}
		if ( '' !== $state && ! array_key_exists( $state, Labels::states() ) ) {
			throw Validate::not_one_of( '--state', $state, array_keys( Labels::states() ) );
		}
		$filter = CallFilter::of( static fn ( string $name ): string => $input->text( 's' === $name ? 'search' : $name ) ?? '' );
		$input->output()->items( [] === Catalog::current()->stored ? [] : self::newest( $filter, $most ), [ 'id', 'time', 'user', 'ability', 'state', 'code', 'crashed', 'duration_ms' ] );
	}

	#[Command( 'call get', 'Shows one call, with its masked log lines if it crashed.', [ '<id>' => 'The call’s id.', ...Command::FORMAT ], [ '% 1b4e28ba-2fa1-41d2-883f-0016d3cca427 --field=log' ] )]
	public static function get( Input $input ): void {
		$entry = self::find( $input->arguments[0] );
		$log   = null;
		try {
			$entry = Pending::refresh( $entry );
			$log   = CallLog::of( $entry );
			Terminal::warn( ...array_filter( [ CallLog::is_expected( $entry ) ? CallLog::remark( $log ) : '' ] ) );
		} catch ( Failure $failure ) {
			Terminal::warn( $failure->getMessage() );
		}
		$input->output()->item( self::describe( $entry ) + [ 'log' => $log?->text ] );
	}

	public static function find( string $id ): Entry {
		return ( [] === Catalog::current()->stored ? null : Ledger::find( $id ) ) ?? throw new Failure( 'unknown_call', "There is no call {$id}. It may be older than those that this site keeps.", 404 );
	}

	/**
	 * @return Generator<int, array<string, mixed>>
	 */
	private static function newest( CallFilter $filter, int $most ): Generator {
		foreach ( $filter->entries() as $index => $entry ) {
			if ( $index >= $most ) {
				return;
			}
			yield self::describe( $entry );
		}
	}

	/**
	 * @return array<string, mixed>
	 */
	private static function describe( Entry $entry ): array {
		// Payloads that are stored only for a repeat or for get-call are shown only to their caller.
		$may_read = Retention::keeps_payloads() || get_current_user_id() === $entry->user_id;
		return array_replace( $entry->describe(), CsvExport::in_words( $entry ), $may_read ? [] : self::PAYLOADS );
	}
}
