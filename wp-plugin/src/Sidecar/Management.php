<?php

declare( strict_types=1 );

namespace SeluBridge\Sidecar;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Tool;
use SeluBridge\Json;
use SeluBridge\Support\Failure;

/**
 * Calls the sidecar's API for this site's containers and stored data.
 *
 * @phpstan-type Runtime array{name: string, isolated: bool, warning: string|null, reachable: bool, fault: string|null}
 * @phpstan-type Container array{capability: string, user: string|null, state: string, calls: int, started_at: int|float}
 * @phpstan-type Status array{
 *     version: string, may_install: bool, runtime: Runtime, containers: list<Container>, problems?: list<array{message: string}>,
 *     backups?: array{last_at: int|null, failed_at: int|null, failure: string|null}|null
 * }
 * @phpstan-type Log array{user: string|null, started_at: int|float, ended_at: int|float|null, failure: string|null, text: string|null}
 * @phpstan-type Refused array{host: string, private: bool, calls: int, last_at: int|float}
 * @phpstan-type Limits array{memory_mb: int, cpus: int|float, processes: int, call_seconds: int|float, idle_seconds: int|float, volume_mb: int}
 * @phpstan-type Report array{
 *     runtime: Runtime, limits: Limits, containers: list<Container>, logs: list<Log>,
 *     data_bytes: int|null, refused_hosts: list<Refused>
 * }
 */
final class Management {
	/** Short, so that an admin page loads even if the sidecar hangs. */
	public const READ_SECONDS = 5;
	public const CHANGE_SECONDS = 300;

	/**
	 * @return Status
	 */
	public static function status(): array {
		/** @var Status */
		return Json::as_arrays( self::transport( self::READ_SECONDS )->send( '/v1/status?site=' . SiteIdentity::id(), [ 'method' => 'GET' ] )->json( 'runtime' ) );
	}

	/**
	 * @return Report
	 */
	public static function report( Capability $capability ): array {
		/** @var Report */
		return Json::as_arrays( self::transport( self::READ_SECONDS )->send( self::path( $capability, '' ), [ 'method' => 'GET' ] )->json( 'limits' ) );
	}

	public static function stop( Capability $capability ): void {
		self::transport( self::CHANGE_SECONDS )->send( self::path( $capability, '/stop' ), [] )->json( 'containers' );
	}

	/**
	 * A running container would keep its hosts. A failure is ignored, because the gate already refuses every call.
	 */
	public static function stop_after_withdrawal( Capability $capability ): void {
		Failure::caught( static fn () => self::stop( $capability ) );
	}

	/**
	 * Restarts a capability, but only if one of its tools could be called.
	 */
	public static function restart( Capability $capability ): void {
		$usable = array_filter( $capability->tools, static fn ( Tool $tool ): bool => $tool->is_registrable() );
		if ( [] === $usable || ! $capability->is_granted() ) {
			/* translators: %s: A capability's label. */
			throw Failure::invalid( sprintf( __( '“%s” cannot be started, because none of its tools is ready for use.', 'selu-bridge' ), $capability->definition->label ) );
		}
		$request = [
			'site_url'     => home_url(),
			'installation' => $capability->definition->installation,
			'pin'          => array_values( $usable )[0]->definition->pin,
			'grants'       => $capability->grants(),
			'config'       => (object) ( $capability->site_credentials()->values() + ( $capability->chosen['settings'] ?? [] ) ),
		];
		self::transport( self::CHANGE_SECONDS )->send( self::path( $capability, '/restart' ), [ 'body' => Json::encode( $request ) ] )->json( 'containers' );
	}

	public static function back_up( Capability $capability, string $file ): void {
		$response = self::transport( self::CHANGE_SECONDS )->send( self::path( $capability, '/data' ), [ 'method' => 'GET', 'stream' => true, 'filename' => $file ] );
		if ( 'application/gzip' !== $response->header( 'content-type' ) ) {
			throw $response->failure_in_file( $file );
		}
	}

	/**
	 * @throws Failure If the file was refused. The data is unchanged then.
	 */
	public static function restore( Capability $capability, string $file ): void {
		self::transport( self::CHANGE_SECONDS )->send_file( self::path( $capability, '/data' ), $file )->json( 'bytes' );
	}

	public static function delete_data( Capability $capability ): void {
		self::transport( self::CHANGE_SECONDS )->send( self::path( $capability, '/data' ), [ 'method' => 'DELETE' ] )->json( 'bytes' );
	}

	public static function transport( int $seconds ): Transport {
		return new Transport( Connection::current(), $seconds );
	}

	private static function path( Capability $capability, string $part ): string {
		return '/v1/capabilities/' . rawurlencode( $capability->definition->id ) . "{$part}?site=" . SiteIdentity::id();
	}
}
