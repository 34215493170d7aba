<?php

declare( strict_types=1 );

namespace SeluBridge\Sidecar;

use SeluBridge\Catalog\CapabilityDefinition;
use SeluBridge\Credentials\Credentials;
use SeluBridge\Json;
use SeluBridge\Support\Failure;
use SeluBridge\Support\PastedText;

/**
 * Calls the sidecar's API for inspecting, installing and removing packages.
 *
 * @phpstan-import-type Requests from CapabilityDefinition as Asked
 * @phpstan-import-type Declaration from Credentials
 * @phpstan-type Package array{handle: string, name: string, capabilities: list<string>, source: string|null, removed: bool}
 * @phpstan-type Offered array{
 *     id: string, label: string, description: string, requests: Asked, credentials: list<Declaration>, dynamic: bool,
 *     image: string, memory_mb: int, tools: list<array{label: string, annotations: array{readonly: bool, destructive: bool}}>
 * }
 * @phpstan-type Inspection array{staged: string, name: string, source: string, sha256: string, replaces: Package|null, capabilities: list<Offered>, warnings: list<string>, notes?: list<string>}
 * @phpstan-type Job array{id: string, state: string, message: string, name: string, capabilities: list<string>}
 */
final class Packages {
	/**
	 * Why the current user may not change packages, whatever the sidecar allows.
	 */
	public static function refusal(): ?string {
		return self::site_refusal() ?? match ( true ) {
			current_user_can( 'install_plugins' ) => null,
			is_multisite()                        => __( 'Only a network administrator may install or remove packages.', 'selu-bridge' ),
			default                               => __( 'Only someone who may install plugins may install or remove packages.', 'selu-bridge' ),
		};
	}

	/**
	 * Why nobody on this site may.
	 */
	public static function site_refusal(): ?string {
		return wp_is_file_mod_allowed( 'capability_update_core' ) ? null : __( 'This site forbids installing code (DISALLOW_FILE_MODS).', 'selu-bridge' );
	}

	/**
	 * @return array{refusal: string|null, packages: list<Package>}
	 */
	public static function packages(): array {
		/** @var array{refusal: string|null, packages: list<Package>} */
		return Json::as_arrays( Management::transport( Management::READ_SECONDS )->send( '/v1/packages', [ 'method' => 'GET' ] )->json( 'packages' ) );
	}

	/**
	 * @param string $update The handle of the package to replace, or empty.
	 * @return Inspection
	 */
	public static function inspect_file( string $file, string $filename, string $update, string $sha256 = '' ): array {
		if ( ! in_array( strtolower( PastedText::trim( $sha256 ) ), [ '', hash_file( 'sha256', $file ) ], true ) ) {
			throw Failure::invalid( __( 'The archive has another checksum than the one that you entered.', 'selu-bridge' ) );
		}
		$path = self::inspection_path( [ 'filename' => mb_substr( sanitize_file_name( $filename ), -100 ), 'update' => $update ] );
		/** @var Inspection */
		return Json::as_arrays( Management::transport( Management::CHANGE_SECONDS )->send_file( $path, $file )->json( 'staged' ) );
	}

	/**
	 * The sidecar downloads the archive, and applies its rules on which addresses are allowed.
	 *
	 * @return Inspection
	 */
	public static function inspect_url( string $url, string $sha256, string $update ): array {
		$sha256 = strtolower( PastedText::trim( $sha256 ) );
		/** @var Inspection */
		return self::post( self::inspection_path( [ 'update' => $update ] ), [ 'url' => PastedText::trim( $url ), 'sha256' => '' === $sha256 ? null : $sha256 ], 'staged' );
	}

	/**
	 * The sidecar only reads the text, and keeps none of its secrets.
	 *
	 * @param array{source: string, id: string, system_packages: string} $pasted
	 * @return Inspection
	 */
	public static function inspect_server( array $pasted, string $update ): array {
		/** @var Inspection */
		return self::post( self::inspection_path( [ 'update' => $update ], 'inspect-server' ), array_diff( array_map( PastedText::trim( ... ), $pasted ), [ '' ] ) + [ 'source' => '' ], 'staged' );
	}

	/**
	 * @return string The job's id.
	 */
	public static function install( string $staged ): string {
		return (string) self::post( '/v1/packages/install', [ 'staged' => $staged, 'site' => SiteIdentity::id(), 'site_url' => home_url() ], 'id' )['id'];
	}

	/**
	 * @return Job
	 */
	public static function job( string $id ): array {
		/** @var Job */
		return Management::transport( Management::READ_SECONDS )->send( '/v1/packages/jobs/' . rawurlencode( $id ), [ 'method' => 'GET' ] )->json( 'state' );
	}

	/**
	 * @param Job $job
	 */
	public static function why_failed( array $job ): string {
		/* translators: 1: A package's name, 2: The reason. */
		return sprintf( __( '“%1$s” was not installed, and nothing has changed. %2$s', 'selu-bridge' ), $job['name'], $job['message'] );
	}

	/**
	 * @param array{handle: string, delete_data: bool} $request
	 */
	public static function remove( array $request ): void {
		self::post( '/v1/packages/remove', $request, 'handle' );
	}

	/**
	 * @param array<string, string> $query
	 */
	private static function inspection_path( array $query, string $route = 'inspect' ): string {
		return "/v1/packages/{$route}?" . http_build_query( array_diff( $query + [ 'locale' => get_user_locale() ], [ '' ] ), '', '&' );
	}

	/**
	 * @param array<string, mixed> $body
	 * @return array<array-key, mixed>
	 */
	private static function post( string $path, array $body, string $expected ): array {
		return (array) Json::as_arrays( Management::transport( Management::CHANGE_SECONDS )->send( $path, [ 'body' => Json::encode( $body ) ] )->json( $expected ) );
	}
}
