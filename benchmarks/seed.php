<?php
/**
 * Releases every tool, and fills the ledger with as many calls as standard input says.
 * They are spread over 80 days and 500 users. A quarter write, and one in 50 has failed.
 */

declare( strict_types=1 );

use SeluBridge\Catalog\Tool;
use SeluBridge\Configuration\Sync;
use SeluBridge\Configuration\ToolRules;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Table;
use SeluBridge\Sidecar\Connection;

require "{$argv[1]}/wp-load.php";

$release = [ 'exposure' => 'released', 'confirm' => 'none' ];
$catalog = Sync::from( Connection::current() );
foreach ( $catalog->capabilities as $capability ) {
	ToolRules::change_tools( $capability, array_map( static fn ( Tool $tool ): array => [ $tool, $release ], $capability->tools ) );
}

$count = (int) fgets( STDIN );
if ( $count > 0 ) {
	$time    = sprintf( '%d - ( %d - seq ) * %d', Entry::now(), $count, intdiv( 80 * 86_400_000, $count ) );
	$columns = [
		'call_id'      => "INSERT( INSERT( INSERT( INSERT( MD5( seq ), 9, 0, '-' ), 14, 0, '-' ), 19, 0, '-' ), 24, 0, '-' )",
		'created_at'   => $time,
		'sent_at'      => $time,
		'user_id'      => '1 + CRC32( seq ) MOD 500',
		'credential'   => "'cookie'",
		'session'      => 'MD5( seq MOD 500 )',
		'route'        => "'mcp'",
		'is_external'  => '1',
		'ability'      => "IF( seq <= 30, 'bike-workshop/week-load', IF( seq MOD 4, 'bike-workshop/free-slots', 'bike-workshop/book-appointment' ) )",
		'installation' => "'{$catalog->capability( 'bike-workshop' )->definition->installation}'",
		'image_id'     => "CONCAT( 'sha256:', SHA2( 1, 256 ) )",
		'pin'          => 'SHA2( 2, 256 )',
		'state'        => "IF( seq MOD 50, 'done', 'failed' )",
		'ran'          => "'yes'",
		'duration_ms'  => '3 + seq MOD 40',
		'is_write'     => 'seq MOD 4 = 0',
	] + array_map( static fn ( int|string $default ): string => "'{$default}'", ( new Entry() )->columns() );
	// Indexes are built much faster from a full table than row by row.
	$indexes = array_diff( array_unique( array_column( Table::rows( 'SHOW INDEX FROM {calls}' ), 'Key_name' ) ), [ 'PRIMARY' ] );
	array_map( static fn ( string $index ): array => Table::rows( "DROP INDEX {$index} ON {calls}" ), $indexes );
	Table::change( sprintf( 'INSERT INTO {calls} ( %s ) SELECT %s FROM seq_1_to_%d', implode( ', ', array_keys( $columns ) ), implode( ', ', $columns ), $count ) );
	Table::install();
	Table::rows( 'ANALYZE TABLE {calls}' );
}
