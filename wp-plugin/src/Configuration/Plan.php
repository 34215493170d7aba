<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Auth\Staff;
use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Json;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Sidecar\Management;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Options;
use SeluBridge\Support\Readable;

/**
 * The checked changes that make this site match a document.
 */
final class Plan {
	public readonly PlanReport $report;

	/**
	 * @param array<array-key, string>           $basis        A hash of each part of the site as it was read, by its path.
	 * @param array<array-key, CapabilityChange> $capabilities All of the site's, by id.
	 * @param array<array-key, Capability>       $named        Those in the document as they will be, by id.
	 * @param list<string>                       $warnings
	 */
	private function __construct(
		public readonly array $basis,
		private readonly SiteChange $site,
		private readonly array $capabilities,
		private readonly array $named,
		private readonly array $warnings,
	) {
		$lines        = array_map( static fn ( CapabilityChange $change ): array => $change->lines, array_values( $capabilities ) );
		$this->report = new PlanReport( array_merge( $site->lines, ...$lines ), $warnings, $named );
	}

	/**
	 * Changes no decision. It may wait for the sidecar, to sync and to have settings checked.
	 *
	 * @throws Failure With all that is wrong in the document.
	 */
	public static function from_text( string $text ): self {
		$check    = new DocumentCheck();
		$document = $check->members( '', DocumentText::read( $text ), array_keys( Document::FIELDS ) );
		$entries  = $check->members( 'capabilities', $document['capabilities'] ?? null );
		$unsynced = self::is_ahead_of_catalog( $entries ) ? self::sync() : [];
		$catalog  = Catalog::current();
		$basis    = self::basis();
		$site     = new SiteChange( $document, $check );
		foreach ( array_keys( array_diff_key( $entries, $catalog->capabilities ) ) as $id ) {
			$check->add( "capabilities.{$id}", Failure::invalid( implode( ' ', [ __( 'This site lacks that capability. Install it, or take it out of the configuration.', 'selu-bridge' ), ...$unsynced ] ) ) );
		}
		[ $changes, $named, $warnings ] = [ [], [], [ ...$unsynced, ...$site->warnings() ] ];
		foreach ( $catalog->stored['capabilities'] ?? [] as $stored ) {
			$id    = $stored['id'];
			$entry = new CapabilityEntry( $catalog->capabilities[ $id ], $stored, $check );
			if ( array_key_exists( $id, $entries ) ) {
				$named[ $id ] = $entry->read( $entries[ $id ] );
			}
			$changes[ $id ] = new CapabilityChange( $catalog->capabilities[ $id ], $named[ $id ] ?? $entry->left_out() );
			if ( [] !== $changes[ $id ]->lines ) {
				/* translators: %s: A capability's id. */
				array_push( $warnings, ...( array_key_exists( $id, $named ) ? $entry->warnings : [ sprintf( __( '%s is not in the configuration, so its tools are switched off and its grants withdrawn.', 'selu-bridge' ), $id ) ] ) );
			}
		}
		$check->finish();
		return new self( $basis, $site, $changes, $named, $warnings );
	}

	/**
	 * Makes all of the changes or none. It must not be called under the options lock.
	 *
	 * @throws Failure If the site has changed since the plan was made.
	 */
	public function apply(): PlanReport {
		if ( [] === $this->report->changes ) {
			return $this->report;
		}
		StaffRoles::undone_on_failure( fn () => Options::locked( $this->store( ... ) ) );
		foreach ( array_filter( $this->capabilities, static fn ( CapabilityChange $change ): bool => $change->withdraws_grant() ) as $withdrawn ) {
			Management::stop_after_withdrawal( $withdrawn->after );
		}
		$finished = Failure::caught( $this->site->finish( ... ) );
		$warnings = [ ...$this->warnings, ...( is_wp_error( $finished ) ? [ $finished->get_error_message() ] : [] ) ];
		if ( [] !== array_filter( $this->capabilities, static fn ( CapabilityChange $change ): bool => $change->needs_sync() ) ) {
			array_push( $warnings, ...self::sync() );
		}
		return new PlanReport( $this->report->changes, $warnings, array_intersect_key( Catalog::current()->capabilities, $this->named ) );
	}

	private function store(): void {
		if ( self::basis() !== $this->basis ) {
			throw new Failure( 'conflict', __( 'Someone else changed the settings at the same moment, so nothing was saved. Try again.', 'selu-bridge' ), 409 );
		}
		foreach ( $this->capabilities as $change ) {
			$change->store();
		}
		$this->site->store();
		Staff::recount();
	}

	/**
	 * @return array<array-key, string>
	 */
	private static function basis(): array {
		$parts = [ 'settings' => Preferences::all(), 'staff_roles' => StaffRoles::chosen() ];
		foreach ( Catalog::current()->capabilities as $id => $capability ) {
			$parts[ "capabilities.{$id}" ] = [ $capability->fingerprint(), $capability->chosen ];
		}
		return array_map( static fn ( array $part ): string => hash( 'sha256', Json::encode( $part ) ), $parts );
	}

	/**
	 * Whether the document names a capability, a tool or a pin that a sync could bring.
	 *
	 * @param array<array-key, mixed> $entries
	 */
	private static function is_ahead_of_catalog( array $entries ): bool {
		foreach ( $entries as $id => $entry ) {
			$capability = Catalog::current()->capabilities[ $id ] ?? null;
			if ( null === $capability ) {
				return true;
			}
			$pins = array_column( array_column( $capability->tools, 'definition' ), 'pin', 'name' );
			foreach ( Readable::members( Readable::members( $entry )['tools'] ?? null ) as $name => $rule ) {
				if ( ! array_key_exists( $name, $pins ) || ! in_array( Readable::members( $rule )['pin'] ?? null, [ null, $pins[ $name ], $capability->chosen['tools'][ $name ]['pin'] ?? null ], true ) ) {
					return true;
				}
			}
		}
		return false;
	}

	/**
	 * @return list<string> A warning, if it failed.
	 */
	private static function sync(): array {
		$synced = Failure::caught( static fn (): Catalog => Sync::from( Connection::current() ) );
		/* translators: %s: The reason. */
		return is_wp_error( $synced ) ? [ sprintf( __( 'The site could not sync, so its catalog may be out of date. %s', 'selu-bridge' ), $synced->get_error_message() ) ] : [];
	}
}
