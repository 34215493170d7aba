<?php

declare( strict_types=1 );

namespace SeluBridge\Sidecar;

use SeluBridge\Catalog\Admission;
use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Exposure;
use SeluBridge\Catalog\Tool;
use SeluBridge\Credentials\Credentials;
use SeluBridge\Failure;
use SeluBridge\Json;
use SeluBridge\Site;

/**
 * The sidecar's API for looking after this site's containers and data.
 *
 * @phpstan-type Runtime array{name: string, isolated: bool, warning: string|null, reachable: bool, fault: string|null}
 * @phpstan-type Container array{capability: string, user: string|null, state: string, calls: int, started_at: int|float}
 * @phpstan-type Status array{version: string, may_install: bool, runtime: Runtime, containers: list<Container>}
 * @phpstan-type Log array{user: string|null, started_at: int|float, ended_at: int|float|null, failure: string|null, text: string|null}
 * @phpstan-type Refused array{host: string, private: bool, calls: int, last_at: int|float}
 * @phpstan-type Limits array{memory_mb: int, cpus: int|float, processes: int, call_seconds: int|float, idle_seconds: int|float, volume_mb: int}
 * @phpstan-type Report array{
 *     runtime: Runtime, limits: Limits, containers: list<Container>, logs: list<Log>,
 *     data_bytes: int|null, refused_hosts: list<Refused>
 * }
 */
final class Management {
	/** A page that only looks must load even if the sidecar hangs. */
	public const LOOK_SECONDS = 5;
	public const WORK_SECONDS = 300;

	/**
	 * @return Status
	 * @throws Failure If the sidecar cannot say.
	 */
	public static function status(): array {
		/** @var Status */
		return Json::as_arrays( self::within( self::LOOK_SECONDS )->send( '/v1/status?site=' . Site::id(), [ 'method' => 'GET' ] )->json( 'runtime' ) );
	}

	/**
	 * @return Report
	 * @throws Failure If the sidecar cannot say.
	 */
	public static function report( Capability $capability ): array {
		/** @var Report */
		return Json::as_arrays( self::within( self::LOOK_SECONDS )->send( self::path( $capability, '' ), [ 'method' => 'GET' ] )->json( 'limits' ) );
	}

	/**
	 * @throws Failure If they could not be stopped.
	 */
	public static function stop( Capability $capability ): void {
		self::within( self::WORK_SECONDS )->send( self::path( $capability, '/stop' ), [] )->json( 'containers' );
	}

	/**
	 * Starts nothing that a call would not start.
	 *
	 * @throws Failure If it does not come up.
	 */
	public static function restart( Capability $capability ): void {
		$usable = array_filter( $capability->tools, static fn ( Tool $tool ): bool => Exposure::Off !== $tool->exposure && null === Admission::objection( $tool ) );
		if ( [] === $usable || ! $capability->is_granted() ) {
			/* translators: %s: A capability's label. */
			throw Failure::invalid( sprintf( __( '“%s” cannot be started, because none of its tools is ready for use.', 'selu-bridge' ), $capability->definition['label'] ) );
		}
		$terms = [
			'site_url'     => home_url(),
			'installation' => $capability->definition['installation'],
			'pin'          => array_values( $usable )[0]->definition['pin'],
			'grants'       => $capability->grants(),
			'config'       => (object) ( Credentials::of_site( $capability )->values() + ( $capability->chosen['settings'] ?? [] ) ),
		];
		self::within( self::WORK_SECONDS )->send( self::path( $capability, '/restart' ), [ 'body' => Json::encode( $terms ) ] )->json( 'containers' );
	}

	/**
	 * @throws Failure If there is no backup in the file afterwards.
	 */
	public static function back_up( Capability $capability, string $file ): void {
		$response = self::within( self::WORK_SECONDS )->send( self::path( $capability, '/data' ), [ 'method' => 'GET', 'stream' => true, 'filename' => $file ] );
		if ( 'application/gzip' !== $response->header( 'content-type' ) ) {
			throw $response->failure_in_file( $file );
		}
	}

	/**
	 * @throws Failure If the file was refused. The data is unchanged then.
	 */
	public static function restore( Capability $capability, string $file ): void {
		self::within( self::WORK_SECONDS )->send_file( self::path( $capability, '/data' ), $file )->json( 'bytes' );
	}

	/**
	 * @throws Failure If it is still there.
	 */
	public static function delete_data( Capability $capability ): void {
		self::within( self::WORK_SECONDS )->send( self::path( $capability, '/data' ), [ 'method' => 'DELETE' ] )->json( 'bytes' );
	}

	public static function within( int $seconds ): Transport {
		return new Transport( Connection::current(), $seconds );
	}

	private static function path( Capability $capability, string $part ): string {
		return '/v1/capabilities/' . rawurlencode( $capability->definition['id'] ) . "{$part}?site=" . Site::id();
	}
}
