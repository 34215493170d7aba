<?php

declare( strict_types=1 );

namespace SeluBridge\Sidecar;

use SeluBridge\Ledger\Ledger;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Options;
use SeluBridge\Support\PastedText;
use SeluBridge\Support\Urls;
use SeluBridge\Support\Uuid;

/**
 * The id by which the sidecar knows this site. A copy of the database has the original's id, so at a new address the id
 * is not used until an administrator says whether the site has moved or is a copy.
 */
final class SiteIdentity {

	/**
	 * The sidecar keeps this site's data under this id.
	 */
	public static function id(): string {
		$id = self::stored_id();
		self::check_address();
		return $id;
	}

	/**
	 * The same id, even while it may not be used.
	 */
	public static function stored_id(): string {
		$stored = Options::get( Options::SITE );
		if ( ! array_key_exists( 'id', $stored ) || ! array_key_exists( 'address', $stored ) ) {
			Options::change( Options::SITE, static fn ( array $site ): array => $site + [ 'id' => Uuid::random(), 'address' => self::encoded_address() ] );
		}
		return (string) Options::get( Options::SITE )['id'];
	}

	/**
	 * @throws Failure If the site is at a new address.
	 */
	public static function check_address(): void {
		if ( null !== self::former_address() ) {
			throw new Failure( 'unavailable', __( 'This site has a new address, so its tools are paused. An administrator must say in wp-admin whether it has moved or is a copy.', 'selu-bridge' ), 409 );
		}
	}

	/**
	 * The previous address, if the address has changed and no administrator has said why yet.
	 */
	public static function former_address(): ?string {
		$stored = (string) ( Options::get( Options::SITE )['address'] ?? self::encoded_address() );
		return self::encoded_address() === $stored ? null : (string) hex2bin( $stored );
	}

	/**
	 * @return list<array{id: string, address: string}> The other ids that this database has had, and where. Latest first.
	 */
	public static function earlier(): array {
		$others = array_filter( self::history( Options::get( Options::SITE ) ), static fn ( array $use ): bool => self::stored_id() !== $use['id'] );
		return array_values( array_map( static fn ( array $use ): array => [ 'id' => $use['id'], 'address' => (string) hex2bin( $use['address'] ) ], $others ) );
	}

	/**
	 * The last of those at this address, in case the site has come back or a copy has been restored over the original.
	 */
	public static function earlier_id(): ?string {
		return array_column( array_reverse( self::earlier() ), 'id', 'address' )[ Urls::site_address() ] ?? null;
	}

	public static function confirm_move(): void {
		self::use_id( self::stored_id() );
	}

	/**
	 * Switches the site to this id, and so to the data that the sidecar keeps under it.
	 */
	public static function use_id( string $id ): void {
		$id = strtolower( PastedText::trim( $id ) );
		if ( ! wp_is_uuid( $id ) ) {
			throw Failure::invalid( __( 'A site ID has 36 characters, such as 1b4e28ba-2fa1-41d2-883f-0016d3cca427.', 'selu-bridge' ) );
		}
		Options::change(
			Options::SITE,
			static function ( array $site ) use ( $id ): array {
				if ( ( $site['id'] ?? null ) !== $id && [] !== Options::get( Options::CATALOG ) ) {
					Ledger::abandon_open_calls();
				}
				$left    = array_key_exists( 'id', $site ) ? [ [ 'id' => $site['id'], 'address' => $site['address'] ] ] : [];
				$history = array_values( array_unique( [ ...$left, ...self::history( $site ) ], SORT_REGULAR ) );
				return [ 'id' => $id, 'address' => self::encoded_address(), 'history' => $history ] + $site;
			}
		);
	}

	/**
	 * @param array<array-key, mixed> $site
	 * @return list<array{id: string, address: string}>
	 */
	private static function history( array $site ): array {
		/** @var array{history?: list<array{id: string, address: string}>, earlier?: array<array-key, string>} $site */
		// Release 0.2.0 kept only one id for each address, under `earlier`.
		$earlier = $site['earlier'] ?? [];
		return $site['history'] ?? array_map( static fn ( int|string $address, string $id ): array => [ 'id' => $id, 'address' => (string) $address ], array_keys( $earlier ), array_values( $earlier ) );
	}

	/**
	 * Stored as hex, so that tools which search and replace a copied site's address leave it unchanged.
	 */
	private static function encoded_address(): string {
		return bin2hex( Urls::site_address() );
	}
}
