<?php

declare( strict_types=1 );

namespace SeluBridge\Packages;

use SeluBridge\Admin\Requests;
use SeluBridge\Catalog\Capability;
use SeluBridge\Credentials\Pasted;
use SeluBridge\Failure;
use SeluBridge\Json;
use SeluBridge\Sidecar\Management;
use SeluBridge\Site;

/**
 * The sidecar's API for packages.
 *
 * @phpstan-import-type Requests from Capability as Asked
 * @phpstan-import-type Credential from Capability
 * @phpstan-type Package array{handle: string, name: string, capabilities: list<string>, source: string|null, removed: bool}
 * @phpstan-type Offered array{
 *     id: string, label: string, description: string, requests: Asked, credentials: list<Credential>, dynamic: bool,
 *     image: string, memory_mb: int, tools: list<array{label: string, annotations: array{readonly: bool, destructive: bool}}>
 * }
 * @phpstan-type Inspection array{staged: string, name: string, source: string, sha256: string, replaces: Package|null, capabilities: list<Offered>, warnings: list<string>}
 * @phpstan-type Job array{id: string, state: string, message: string, name: string, capabilities: list<string>}
 */
final class Installer {
	/**
	 * Why the current user may not change packages, whatever the sidecar allows.
	 */
	public static function refusal(): ?string {
		return match ( true ) {
			! wp_is_file_mod_allowed( 'capability_update_core' ) => __( 'This site forbids installing code (DISALLOW_FILE_MODS).', 'selu-bridge' ),
			current_user_can( 'install_plugins' )                => null,
			is_multisite()                                       => __( 'Only a network administrator may install or remove packages.', 'selu-bridge' ),
			default                                              => __( 'Only someone who may install plugins may install or remove packages.', 'selu-bridge' ),
		};
	}

	/**
	 * @return array{refusal: string|null, packages: list<Package>}
	 * @throws Failure If the sidecar cannot say.
	 */
	public static function packages(): array {
		/** @var array{refusal: string|null, packages: list<Package>} */
		return Json::as_arrays( Management::within( Management::LOOK_SECONDS )->send( '/v1/packages', [ 'method' => 'GET' ] )->json( 'packages' ) );
	}

	/**
	 * @param string $update The handle of the package to replace, or empty.
	 * @return Inspection
	 * @throws Failure If it cannot be installed.
	 */
	public static function inspect_file( string $file, string $filename, string $update ): array {
		$path = self::inspection_path( [ 'filename' => mb_substr( sanitize_file_name( $filename ), -100 ), 'update' => $update ] );
		/** @var Inspection */
		return Json::as_arrays( Management::within( Management::WORK_SECONDS )->send_file( $path, $file )->json( 'staged' ) );
	}

	/**
	 * The sidecar fetches it, under its rules for addresses.
	 *
	 * @return Inspection
	 * @throws Failure If it cannot be installed.
	 */
	public static function inspect_url( string $url, string $sha256, string $update ): array {
		$sha256 = Pasted::trim( $sha256 );
		/** @var Inspection */
		return self::post( self::inspection_path( [ 'update' => $update ] ), [ 'url' => Pasted::trim( $url ), 'sha256' => '' === $sha256 ? null : $sha256 ], 'staged' );
	}

	/**
	 * @return string The job's id.
	 * @throws Failure If it did not begin.
	 */
	public static function install( string $staged ): string {
		return (string) self::post( '/v1/packages/install', [ 'staged' => $staged, 'site' => Site::id(), 'site_url' => home_url() ], 'id' )['id'];
	}

	/**
	 * @return Job
	 * @throws Failure If the sidecar cannot say.
	 */
	public static function job( string $id ): array {
		/** @var Job */
		return Management::within( Management::LOOK_SECONDS )->send( '/v1/packages/jobs/' . rawurlencode( $id ), [ 'method' => 'GET' ] )->json( 'state' );
	}

	/**
	 * @param array{handle: string, delete_data: bool} $wish
	 * @throws Failure If it is still there.
	 */
	public static function remove( array $wish ): void {
		self::post( '/v1/packages/remove', $wish, 'handle' );
	}

	/**
	 * @param array<string, string> $query
	 */
	private static function inspection_path( array $query ): string {
		return '/v1/packages/inspect?' . http_build_query( array_diff( $query + [ 'locale' => get_user_locale() ], [ '' ] ), '', '&' );
	}

	/**
	 * @param array<string, mixed> $body
	 * @return array<array-key, mixed>
	 */
	private static function post( string $path, array $body, string $expected ): array {
		return (array) Json::as_arrays( Management::within( Management::WORK_SECONDS )->send( $path, [ 'body' => Json::encode( $body ) ] )->json( $expected ) );
	}
}
