<?php

declare( strict_types=1 );

namespace SeluBridge\Health;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Sidecar\Management;
use SeluBridge\Support\Options;
use SeluBridge\Support\Readable;

/**
 * Judges the sidecar's nightly backups, and warns the owner once for each run of failures.
 *
 * @phpstan-import-type Status from Management
 */
final class Backups {
	private const OVERDUE_SECONDS = 30 * 3600;

	/**
	 * @param Status $status
	 * @return Finding|null Null if no capability stores data, or the sidecar is too old to say.
	 */
	public static function finding( array $status ): ?Finding {
		$keeps_data = static fn ( Capability $capability ): bool => $capability->definition->requests['storage'];
		if ( ! array_key_exists( 'backups', $status ) || [] === array_filter( Catalog::current()->capabilities, $keeps_data ) ) {
			return null;
		}
		$backups = $status['backups'] ?? null;
		if ( null === $backups ) {
			return Finding::recommended( __( 'Nightly backups are off', 'selu-bridge' ), __( 'A backup of WordPress does not include the capabilities’ data. Ask the sidecar’s operator to give it a folder for backups.', 'selu-bridge' ) );
		}
		$last = null === $backups['last_at']
			? __( 'There is no backup yet.', 'selu-bridge' )
			/* translators: %s: A date and time. */
			: sprintf( __( 'The last backup was made on %s.', 'selu-bridge' ), Readable::time( $backups['last_at'] ) );
		$remedy = __( 'Tell the sidecar’s operator. Until it is mended, download a backup from each capability’s tab “Stored data”.', 'selu-bridge' );
		$age    = time() - ( $backups['last_at'] ?? (int) ( Options::get( Options::HEALTH )['backup_awaited_at'] ?? time() ) );
		return match ( true ) {
			null !== $backups['failure'] => Finding::critical(
				/* translators: %s: A date and time. */
				sprintf( __( 'The nightly backup failed on %s', 'selu-bridge' ), Readable::time( $backups['failed_at'] ?? time() ) ),
				rtrim( $backups['failure'], ". \n" ) . ". {$last} {$remedy}"
			),
			$age > self::OVERDUE_SECONDS => Finding::critical( __( 'The nightly backup is overdue', 'selu-bridge' ), "{$last} {$remedy}" ),
			default                      => Finding::good( __( 'Nightly backups are on', 'selu-bridge' ), $last ),
		};
	}

	/**
	 * @param array<array-key, mixed> $health What is stored.
	 * @param Status                  $status
	 * @return array<array-key, mixed> What is to be stored.
	 */
	public static function record( array $health, array $status ): array {
		$finding = self::finding( $status );
		// A first backup that never comes is overdue too.
		if ( null !== $finding && null !== ( $status['backups'] ?? null ) && null === ( $status['backups']['last_at'] ?? null ) ) {
			$health += [ 'backup_awaited_at' => time() ];
		} else {
			unset( $health['backup_awaited_at'] );
		}
		if ( null === $finding || 'critical' !== $finding->status ) {
			return array_diff_key( $health, [ 'backup_warned' => true ] );
		}
		return array_key_exists( 'backup_warned', $health ) ? $health : Outbox::add( $health + [ 'backup_warned' => true ], $finding );
	}
}
