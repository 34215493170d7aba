<?php

declare( strict_types=1 );

namespace SeluBridge\Cli;

use SeluBridge\Configuration\Hosts;
use SeluBridge\Sidecar\Management;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Options;

/**
 * The commands for the hosts that a capability may reach.
 */
final class HostCommands {
	private const HOSTS = [ ...Command::CAPABILITY, '<host>...' => 'Each as host, host:port or *.domain.' ];

	#[Command( 'host list', 'Lists the hosts that are requested, added or denied, and those that were refused lately.', [ ...Command::CAPABILITY, ...Command::FORMAT ], [ '% weather' ] )]
	public static function list( Input $input ): void {
		$capability = $input->capability();
		$rows       = [];
		foreach ( [ 'requested' => $capability->definition->requests['hosts'] ] + Hosts::of( $capability ) as $status => $hosts ) {
			foreach ( $hosts as $host ) {
				$rows[] = [ 'host' => $host, 'status' => $status, 'calls' => null, 'last_at' => null, 'private' => null ];
			}
		}
		try {
			foreach ( Management::report( $capability )['refused_hosts'] as $refused ) {
				$rows[] = [ 'status' => 'refused', 'last_at' => Terminal::time( $refused['last_at'] ) ] + $refused;
			}
		} catch ( Failure $failure ) {
			Terminal::warn( "The refused hosts are left out. {$failure->getMessage()}" );
		}
		$input->output()->items( $rows, [ 'host', 'status', 'calls', 'last_at' ] );
	}

	#[Command( 'host add', 'Lets a capability reach more hosts. It can send them anything that it holds.', self::HOSTS, [ '% weather api.example.org' ] )]
	public static function add( Input $input ): void {
		self::change( $input, static fn ( array $lists, array $hosts ): array => [ 'added' => [ ...$lists['added'], ...$hosts ] ] );
	}

	#[Command( 'host deny', 'Refuses hosts to a capability, even if it asks for them.', self::HOSTS, [ "% weather '*.tracker.example'" ] )]
	public static function deny( Input $input ): void {
		self::change( $input, static fn ( array $lists, array $hosts ): array => [ 'denied' => [ ...$lists['denied'], ...$hosts ] ] );
	}

	#[Command( 'host remove', 'Takes hosts off the lists of added and denied ones.', self::HOSTS, [ '% weather api.example.org' ] )]
	public static function remove( Input $input ): void {
		self::change(
			$input,
			static function ( array $lists, array $hosts ) use ( $input ): array {
				$hosts   = array_map( strtolower( ... ), $hosts );
				$unknown = array_diff( $hosts, $lists['added'], $lists['denied'] );
				return [] === $unknown
					? [ 'added' => array_diff( $lists['added'], $hosts ), 'denied' => array_diff( $lists['denied'], $hosts ) ]
					: throw Remedies::failure( 'Neither added nor denied: ' . implode( ', ', $unknown ) . '.', "host list {$input->arguments[0]}" );
			}
		);
	}

	/**
	 * @param callable(array{added: list<string>, denied: list<string>}, list<string>): array<string, mixed> $change Gets the lists and the named hosts.
	 */
	private static function change( Input $input, callable $change ): void {
		Options::locked( static fn () => Hosts::change( $input->capability(), $change( Hosts::of( $input->capability() ), array_slice( $input->arguments, 1 ) ) ) );
		Terminal::success( 'Saved. It counts from the next call on.' );
	}
}
