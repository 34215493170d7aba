<?php

declare( strict_types=1 );

namespace SeluBridge\Sidecar;

use SeluBridge\Ledger\Ledger;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Options;

/**
 * The id by which the sidecar knows this site. A copy of the database has the original's id, so at a new address the id
 * is not used until an administrator says whether the site has moved or is a copy.
 */
final class SiteIdentity {

	/**
	 * The sidecar keeps this site's data under this id.
	 */
	public static function id(): string {
		$stored = Options::get( Options::SITE );
		if ( ! array_key_exists( 'id', $stored ) || ! array_key_exists( 'address', $stored ) ) {
			Options::change( Options::SITE, static fn ( array $site ): array => $site + [ 'id' => wp_generate_uuid4(), 'address' => self::encoded_address() ] );
		}
		self::check_address();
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
	 * The id that this database last had at this address, in case a copy has been restored over the original.
	 */
	public static function earlier_id(): ?string {
		/** @var array{earlier?: array<string, string>} $stored */
		$stored = Options::get( Options::SITE );
		return $stored['earlier'][ self::encoded_address() ] ?? null;
	}

	public static function confirm_move(): void {
		self::use_id( (string) ( Options::get( Options::SITE )['id'] ?? wp_generate_uuid4() ) );
	}

	/**
	 * Switches the site to this id, and so to the data that the sidecar keeps under it.
	 */
	public static function use_id( string $id ): void {
		if ( ! wp_is_uuid( $id ) ) {
			throw Failure::invalid( __( 'A site ID has 36 characters, such as 1b4e28ba-2fa1-41d2-883f-0016d3cca427.', 'selu-bridge' ) );
		}
		$stored = Options::get( Options::SITE );
		if ( ( $stored['id'] ?? null ) !== $id && [] !== Options::get( Options::CATALOG ) ) {
			Ledger::abandon_open_calls();
		}
		$earlier = array_key_exists( 'id', $stored ) ? [ (string) $stored['address'] => $stored['id'] ] : [];
		Options::change( Options::SITE, static fn ( array $site ): array => [ 'id' => $id, 'address' => self::encoded_address(), 'earlier' => $earlier + (array) ( $site['earlier'] ?? [] ) ] + $site );
	}

	/**
	 * The site's address without its scheme, so that switching to HTTPS does not count as a move.
	 */
	public static function address(): string {
		$home = (string) apply_filters( 'selu_bridge_site_address', get_option( 'home' ) );
		return strtolower( untrailingslashit( (string) preg_replace( '~^https?://~i', '', $home ) ) );
	}

	/**
	 * Stored as hex, so that tools which search and replace a copied site's address leave it unchanged.
	 */
	private static function encoded_address(): string {
		return bin2hex( self::address() );
	}
}
