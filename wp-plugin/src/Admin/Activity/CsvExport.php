<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Activity;

use SeluBridge\Files\Download;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Retention;
use SeluBridge\Support\Csv;
use SeluBridge\Support\Readable;

/**
 * Streams the ledger as CSV, so that its size does not matter.
 */
final class CsvExport {

	private const COLUMNS = [ 'id', 'time', 'user', 'credential', 'route', 'ability', 'state', 'code', 'ran', 'duration_ms', 'decided_by', 'repeat_of', 'image_id', 'hosts', 'arguments', 'answer', 'agent' ];

	/**
	 * @mago-ignore lint:no-unescaped-output(2) This is no page.
	 */
	public static function send( CallFilter $filter ): never {
		Download::require_headers();
		$entries = $filter->entries();
		// Reads the first ones, so that a failure can still be shown as a page.
		$entries->current();
		header( 'Content-Type: text/csv; charset=utf-8' );
		header( 'Content-Disposition: attachment; filename="selu-bridge-activity-' . (string) wp_date( 'Y-m-d' ) . '.csv"' );
		// Without a byte order mark, Excel does not read the file as UTF-8.
		echo "\u{FEFF}" . Csv::line( self::COLUMNS ) . "\r\n";
		for ( ; $entries->valid(); $entries->next() ) {
			echo Csv::line( self::cells( $entries->current() ) ) . "\r\n";
		}
		exit;
	}

	/**
	 * @return array<string, string> The columns that people read in another form than programs.
	 */
	public static function in_words( Entry $entry ): array {
		return [
			'id'         => $entry->call_id,
			'time'       => (string) wp_date( 'c', intdiv( $entry->created_at, 1000 ) ),
			'user'       => Readable::user( $entry->user_id ),
			'agent'      => $entry->agent(),
			'decided_by' => 0 === $entry->decided_by ? '' : Readable::user( $entry->decided_by ),
		];
	}

	/**
	 * @return list<string>
	 */
	private static function cells( Entry $entry ): array {
		$cells = self::in_words( $entry ) + ( Retention::keeps_payloads() ? [] : [ 'arguments' => '', 'answer' => '' ] ) + $entry->columns();
		return array_map( static fn ( string $column ): string => (string) $cells[ $column ], self::COLUMNS );
	}
}
