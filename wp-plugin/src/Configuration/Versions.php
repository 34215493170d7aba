<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\CapabilityDefinition;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Sidecar\PackageVersions;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Mail;
use SeluBridge\Support\Readable;

/**
 * Switches a capability between the versions of its package. The sidecar runs the one that the site has chosen.
 *
 * @phpstan-import-type Version from CapabilityDefinition
 */
final class Versions {

	/**
	 * Accepts a waiting update, or else what is held.
	 */
	public static function accept( Capability $capability ): void {
		$waiting = self::waiting( $capability );
		if ( null === $waiting ) {
			Pins::accept( $capability );
		} else {
			self::use( self::review( $capability, $waiting ), StoredData::Keep );
		}
	}

	/**
	 * The number of the version that accept() switches to: the one offered after a withdrawal, or else an update.
	 */
	public static function waiting( Capability $capability ): ?int {
		$definition = $capability->definition;
		return ( null === $definition->withdrawn ? $definition->update : $definition->version )['number'] ?? null;
	}

	public static function review( Capability $capability, int $number ): VersionReview {
		return new VersionReview( $capability, PackageVersions::compare( $capability, $number ) );
	}

	/**
	 * If the site is back already, or its version was withdrawn, this is its own version, whose data can still be put back.
	 */
	public static function review_going_back( Capability $capability ): VersionReview {
		$definition = $capability->definition;
		/* translators: %s: A capability's label. */
		$message = __( '“%s” has no earlier version on this site to go back to.', 'selu-bridge' );
		$version = $definition->previous ?? ( $definition->went_back || null !== $definition->withdrawn ? $definition->version : null );
		return self::review( $capability, $version['number'] ?? throw Failure::invalid( sprintf( $message, $definition->label ) ) );
	}

	/**
	 * Switches to the reviewed version, and accepts it as it was shown.
	 */
	public static function use( VersionReview $review, StoredData $data ): void {
		$capability = $review->capability;
		$definition = $review->other->definition;
		if ( [] !== $definition->unmet ) {
			throw new Failure( 'unavailable', implode( ' ', [ ...$definition->unmet, __( 'Nothing has changed.', 'selu-bridge' ) ] ), 409 );
		}
		if ( StoredData::Restore === $data && null === $review->backup_at ) {
			throw Failure::invalid( __( 'There is no backup of its data for that version. Nothing has changed.', 'selu-bridge' ) );
		}
		AcceptedVersions::begin( $review );
		try {
			PackageVersions::switch_to( $capability, $review->version['number'], StoredData::Restore === $data ? $review->backup_at : null );
		} catch ( Failure $failure ) {
			if ( 'sidecar_unreachable' !== $failure->reason || 'no' === $failure->ran ) {
				AcceptedVersions::abandon( $capability );
			}
			throw $failure;
		}
		if ( StoredData::Restore === $data ) {
			Ledger::end_repeat_windows( $definition->installation );
		}
		Sync::from( Connection::current() );
	}

	/**
	 * Syncs if the sidecar has other versions than at the last sync, and mails the administrator of each new update.
	 */
	public static function look_for_updates(): void {
		$known = Catalog::current()->capabilities;
		$moved = [];
		foreach ( array_intersect_key( PackageVersions::of_site(), $known ) as $id => $now ) {
			$definition = $known[ $id ]->definition;
			if ( self::numbers( $now['version'], $now['update'] ) !== self::numbers( $definition->version, $definition->update ) ) {
				$moved[ $id ] = $definition->update['number'] ?? 0;
			}
		}
		foreach ( [] === $moved ? [] : array_intersect_key( Sync::from( Connection::current() )->capabilities, $moved ) as $id => $capability ) {
			$update = $capability->definition->update;
			if ( null !== $update && $update['number'] > $moved[ $id ] ) {
				/* translators: %s: A capability's label. */
				$subject = sprintf( __( 'An update of “%s” is ready', 'selu-bridge' ), $capability->definition->label );
				$text    = __( 'This site goes on running its present version until an administrator accepts the new one.', 'selu-bridge' );
				Mail::send( [ (string) get_option( 'admin_email' ) ], $subject, self::label( $update ), $text, AdminPage::versions_url( (string) $id ) );
			}
		}
	}

	/**
	 * @param Version $version
	 */
	public static function label( array $version ): string {
		return null === $version['installed_at']
			/* translators: %d: A version's number. */
			? sprintf( __( 'Version %d', 'selu-bridge' ), $version['number'] )
			/* translators: 1: A version's number, 2: A date and time. */
			: sprintf( __( 'Version %1$d of %2$s', 'selu-bridge' ), $version['number'], Readable::time( $version['installed_at'] ) );
	}

	public static function withdrawal( Capability $capability ): ?string {
		$number = $capability->definition->withdrawn;
		/* translators: %d: A version's number. */
		return null === $number ? null : sprintf( __( 'The sidecar’s operator has withdrawn version %d, which this site ran. Its tools are held until you accept another.', 'selu-bridge' ), $number );
	}

	/**
	 * @param Version|null $version
	 * @param Version|null $update
	 * @return array{int|null, int|null}
	 */
	private static function numbers( ?array $version, ?array $update ): array {
		return [ $version['number'] ?? null, $update['number'] ?? null ];
	}
}
