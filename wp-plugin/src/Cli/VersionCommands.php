<?php

declare( strict_types=1 );

namespace SeluBridge\Cli;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Tool;
use SeluBridge\Configuration\DefinitionParts;
use SeluBridge\Configuration\Pins;
use SeluBridge\Configuration\StoredData;
use SeluBridge\Configuration\Sync;
use SeluBridge\Configuration\VersionReview;
use SeluBridge\Configuration\Versions;
use SeluBridge\Sidecar\Connection;
use Text_Diff;

/**
 * The commands that accept a capability's changes, and go back to its earlier version.
 *
 * @phpstan-import-type Difference from Pins
 */
final class VersionCommands {

	#[Command( 'accept', 'Shows a capability’s update, or else the changes that hold it, and accepts that.', [ ...Command::CAPABILITY, ...Command::YES ], [ '% bike-workshop', '% bike-workshop --yes' ] )]
	public static function accept( Input $input ): void {
		$capability = self::show_waiting( $input );
		if ( null === $capability ) {
			return;
		}
		$input->confirm( 'Accept?' );
		Versions::accept( $capability );
		self::report( $input, 'Accepted.' );
	}

	#[Command( 'version list', 'Lists the versions that this site runs, can accept or can go back to, as of the last sync.', [ '[<capability>]' => 'Only this capability’s.', ...Command::FORMAT ], [ '%', '% bike-workshop --format=json' ] )]
	public static function list( Input $input ): void {
		$rows = [];
		foreach ( array_column( $input->capabilities(), 'definition' ) as $definition ) {
			foreach ( array_filter( [ 'update' => $definition->update, 'running' => $definition->version, 'previous' => $definition->previous ] ) as $status => $version ) {
				$rows[] = [ 'capability' => $definition->id, 'version' => $version['number'], 'status' => $status, 'installed_at' => Terminal::time( $version['installed_at'] ) ];
			}
		}
		$input->output()->items( $rows, [ 'capability', 'version', 'status', 'installed_at' ] );
	}

	#[Command( 'version diff', 'Shows what accepting would change.', [ ...Command::CAPABILITY, '[--back]' => 'Show what going back would change.' ], [ '% bike-workshop' ] )]
	public static function diff( Input $input ): void {
		if ( true === $input->flag( 'back' ) ) {
			self::show_review( Versions::review_going_back( $input->capability() ), StoredData::Keep );
		} else {
			self::show_waiting( $input );
		}
	}

	#[Command(
		'version back',
		'Goes back to the version before. Stored data is kept, unless you say otherwise.',
		[ ...Command::CAPABILITY, '[--restore-data]' => 'Put the data back as that version left it. This drops all that was stored since.', ...Command::YES ],
		[ '% bike-workshop', '% bike-workshop --restore-data' ]
	)]
	public static function back( Input $input ): void {
		$review = Versions::review_going_back( $input->capability() );
		$data   = true === $input->flag( 'restore-data' ) ? StoredData::Restore : StoredData::Keep;
		if ( StoredData::Restore === $data && null === $review->backup_at ) {
			throw Remedies::failure( 'There is no backup of its data for that version. Nothing has changed.', "version back {$input->arguments[0]}" );
		}
		self::show_review( $review, $data );
		$input->confirm( 'Go back?' );
		Versions::use( $review, $data );
		self::report( $input, 'Went back.' );
	}

	/**
	 * Syncs only if nothing is known to wait, so that --yes accepts what an earlier `version diff` has shown.
	 *
	 * @return Capability|null The capability as it was shown, or null if there is nothing to accept.
	 */
	private static function show_waiting( Input $input ): ?Capability {
		if ( null === $input->capability()->definition->update && ! $input->capability()->is_held() ) {
			Sync::from( Connection::current() );
		}
		$capability = $input->capability();
		$waiting    = Versions::waiting( $capability );
		if ( null !== $waiting ) {
			Terminal::lines( ...array_filter( [ Versions::withdrawal( $capability ) ] ) );
			self::show_review( Versions::review( $capability, $waiting ), StoredData::Keep );
		} elseif ( $capability->is_held() ) {
			Terminal::lines( ...array_map( static fn ( Tool $tool ): string => "{$tool->ability} is held.", $capability->held_tools() ) );
			self::show_differences( Pins::differences( $capability ) );
			CapabilityCommands::show_requests( $capability );
		} else {
			Terminal::success( "{$capability->definition->id} has no update, and nothing of it is held." );
			return null;
		}
		return $capability;
	}

	private static function show_review( VersionReview $review, StoredData $data ): void {
		$running = $review->capability->definition->version;
		Terminal::lines( sprintf( '%s: %s → %s', $review->capability->definition->id, null === $running ? '' : Versions::label( $running ), Versions::label( $review->version ) ) );
		self::show_differences( $review->differences );
		foreach ( $review->changed_files() as $file ) {
			Terminal::lines( $file['title'] );
			Terminal::quote( $file['diff'] ?? '' );
		}
		CapabilityCommands::show_requests( $review->other );
		Terminal::warn( ...$review->warnings() );
		Terminal::lines( ...array_filter( [ $review->data_choices()[ $data->value ] ?? null ] ) );
	}

	/**
	 * @param list<Difference> $differences
	 */
	private static function show_differences( array $differences ): void {
		require_once ABSPATH . 'wp-includes/wp-diff.php';
		$lines  = static fn ( string $text ): array => '' === $text ? [] : explode( "\n", $text );
		$marked = static fn ( string $mark, mixed $texts ): array => array_map( static fn ( mixed $text ): string => "    {$mark} " . (string) $text, array_values( is_array( $texts ) ? $texts : [] ) );
		foreach ( $differences as $difference ) {
			foreach ( DefinitionParts::changed( $difference['accepted'], $difference['current'] ) as $part ) {
				Terminal::lines( "{$difference['subject']}: {$part['name']}" );
				/** @var list<object{orig: list<string>|false, final: list<string>|false}> $edits */
				$edits = ( new Text_Diff( 'native', [ $lines( $part['before'] ), $lines( $part['after'] ) ] ) )->getDiff();
				foreach ( $edits as $edit ) {
					Terminal::lines( ...( $edit->orig === $edit->final ? [] : [ ...$marked( '-', $edit->orig ), ...$marked( '+', $edit->final ) ] ) );
				}
			}
		}
	}

	private static function report( Input $input, string $done ): void {
		$version = $input->capability()->definition->version;
		if ( $input->capability()->is_held() ) {
			Terminal::warn( 'More has changed, so it is still held. ' . Remedies::sentence( [ "accept {$input->arguments[0]}" ] ) );
		}
		Terminal::success( null === $version ? $done : "{$done} This site runs: " . Versions::label( $version ) . '.' );
	}
}
