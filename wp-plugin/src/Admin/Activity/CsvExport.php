<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Activity;

use SeluBridge\Files\Download;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Retention;
use SeluBridge\Support\Readable;

/**
 * Streams the ledger as CSV, so that its size does not matter.
 */
final class CsvExport {

	private const BATCH   = 200;
	private const COLUMNS = [ 'id', 'time', 'user', 'credential', 'route', 'ability', 'state', 'code', 'ran', 'duration_ms', 'decided_by', 'repeat_of', 'image_id', 'hosts', 'arguments', 'answer', 'agent' ];

	/**
	 * @mago-ignore lint:no-unescaped-output(2) This is no page.
	 */
	public static function send( CallFilter $filter ): never {
		Download::require_headers();
		$entries = Ledger::for_display( "{$filter->where()} ORDER BY id DESC LIMIT %d", ...[ ...$filter->values(), self::BATCH ] );
		header( 'Content-Type: text/csv; charset=utf-8' );
		header( 'Content-Disposition: attachment; filename="selu-bridge-activity-' . (string) wp_date( 'Y-m-d' ) . '.csv"' );
		// Without a byte order mark, Excel does not read the file as UTF-8.
		echo "\u{FEFF}" . self::line( self::COLUMNS );
		while ( [] !== $entries ) {
			echo implode( '', array_map( static fn ( Entry $entry ): string => self::line( self::cells( $entry ) ), $entries ) );
			$last    = $entries[ count( $entries ) - 1 ]->call_id;
			$entries = Ledger::for_display( "{$filter->where()} AND id < ( SELECT id FROM {calls} WHERE call_id = %s ) ORDER BY id DESC LIMIT %d", ...[ ...$filter->values(), $last, self::BATCH ] );
		}
		exit;
	}

	/**
	 * @return list<string>
	 */
	private static function cells( Entry $entry ): array {
		$cells = [
			'id'         => $entry->call_id,
			'time'       => (string) wp_date( 'c', intdiv( $entry->created_at, 1000 ) ),
			'user'       => Readable::user( $entry->user_id ),
			'agent'      => $entry->agent(),
			'decided_by' => 0 === $entry->decided_by ? '' : Readable::user( $entry->decided_by ),
		] + ( Retention::keeps_payloads() ? [] : [ 'arguments' => '', 'answer' => '' ] ) + $entry->columns();
		return array_map( static fn ( string $column ): string => (string) $cells[ $column ], self::COLUMNS );
	}

	/**
	 * @param list<string> $cells
	 */
	private static function line( array $cells ): string {
		// A spreadsheet runs a cell that starts like a formula, unless an apostrophe leads it.
		$quoted = static fn ( string $cell ): string => '"' . str_replace( '"', '""', (string) preg_replace( '/^(?=[\t\r]|\s*[=+\-@])/', "'", $cell ) ) . '"';
		return implode( ',', array_map( $quoted, $cells ) ) . "\r\n";
	}
}
