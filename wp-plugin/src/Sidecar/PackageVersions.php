<?php

declare( strict_types=1 );

namespace SeluBridge\Sidecar;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\CapabilityDefinition;
use SeluBridge\Json;

/**
 * Calls the sidecar's API for the versions of installed packages.
 *
 * @phpstan-import-type StoredCapability from CapabilityDefinition
 * @phpstan-import-type Version from CapabilityDefinition
 * @phpstan-type File array{path: string, change: string, diff: string|null}
 * @phpstan-type Comparison array{
 *     version: Version, capability: StoredCapability, files: list<File>, more_files: int,
 *     data_user: int|null, backup_at: int|null
 * }
 */
final class PackageVersions {

	/**
	 * @return array<array-key, array{version: Version|null, update: Version|null}> By capability id.
	 */
	public static function of_site(): array {
		$answer = Management::transport( Management::READ_SECONDS )->send( '/v1/versions?site=' . SiteIdentity::id(), [ 'method' => 'GET' ] )->json( 'versions' );
		/** @var array<array-key, array{version: Version|null, update: Version|null}> */
		return Json::as_arrays( $answer['versions'] );
	}

	/**
	 * @return Comparison
	 */
	public static function compare( Capability $capability, int $number ): array {
		$path = self::path( $capability, $number, [ 'locale' => get_locale(), 'site_url' => home_url() ] );
		/** @var Comparison */
		return Json::as_arrays( Management::transport( Client::longest_request() )->send( $path, [ 'method' => 'GET' ] )->json( 'capability' ) );
	}

	/**
	 * @param int|null $backup_at The time of the backup that is to replace the site's data.
	 */
	public static function switch_to( Capability $capability, int $number, ?int $backup_at ): void {
		$body = Json::encode( [ 'restore_backup_at' => $backup_at ] );
		Management::transport( Management::CHANGE_SECONDS )->send( self::path( $capability, $number, [] ), [ 'body' => $body ] )->json( 'version' );
	}

	/**
	 * @param array<string, string> $query
	 */
	private static function path( Capability $capability, int $number, array $query ): string {
		return '/v1/capabilities/' . rawurlencode( $capability->definition->id ) . "/versions/{$number}?" . http_build_query( [ 'site' => SiteIdentity::id() ] + $query, '', '&' );
	}
}
