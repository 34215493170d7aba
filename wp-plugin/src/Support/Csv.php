<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

/**
 * Writes CSV whose cells stay text in a spreadsheet.
 */
final class Csv {

	/**
	 * @param array<array-key, string> $cells
	 * @return string One line, without its end.
	 */
	public static function line( array $cells ): string {
		// A spreadsheet runs a cell that starts like a formula, unless an apostrophe leads it.
		$quoted = static fn ( string $cell ): string => '"' . str_replace( '"', '""', (string) preg_replace( '/^(?=[\t\r]|\s*[=+\-@])/', "'", $cell ) ) . '"';
		return implode( ',', array_map( $quoted, $cells ) );
	}
}
