<?php

declare( strict_types=1 );

namespace SeluBridge\Cli;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Configuration\CapabilitySettings;
use SeluBridge\Configuration\Preferences;
use SeluBridge\Configuration\SettingsChange;
use SeluBridge\Ledger\Retention;
use SeluBridge\Support\Failure;
use SeluBridge\Support\PastedText;
use SeluBridge\Support\Validate;

/**
 * The commands for the site's settings, and for those of a capability.
 */
final class SettingCommands {
	private const OWNER = [ '[--capability=<capability>]' => 'This capability’s settings, instead of the site’s.' ];

	#[Command( 'setting list', 'Lists the settings in effect.', [ ...self::OWNER, ...Command::FORMAT ], [ '%', '% --capability=bike-workshop --fields=name,value,description' ] )]
	public static function list( Input $input ): void {
		$input->output()->items( self::settings( $input ), [ 'name', 'value' ] );
	}

	#[Command( 'setting get', 'Shows one setting.', [ '<name>' => 'Its name.', ...self::OWNER, ...Command::FORMAT ], [ '% retention_days --field=value' ] )]
	public static function get( Input $input ): void {
		$settings = self::settings( $input );
		$input->output()->item( $settings[ $input->arguments[0] ] ?? throw Validate::not_one_of( 'name', $input->arguments[0], array_keys( $settings ) ) );
	}

	#[Command(
		'setting update',
		'Changes settings: all that are given, or none.',
		[ '<assignment>...' => 'NAME=VALUE. A list or an object is written as JSON.', ...self::OWNER, ...Command::YES ],
		[ '% retention_days=30 sign_in=true', '% --capability=bike-workshop opens_at=08:00 closes_at=18:00' ]
	)]
	public static function update( Input $input ): void {
		$texts = [];
		foreach ( $input->arguments as $assignment ) {
			$parts              = array_map( PastedText::trim( ... ), explode( '=', $assignment, 2 ) );
			$texts[ $parts[0] ] = $parts[1] ?? throw Failure::invalid( "“{$assignment}” has no value. Write NAME=VALUE." );
		}
		$capability = self::owner( $input );
		if ( null !== $capability ) {
			self::store( $capability, $texts );
			return;
		}
		$is_text = static fn ( array $schema ): bool => 'string' === $schema['type'];
		$values  = array_intersect_key( $texts, array_filter( Preferences::FIELDS, $is_text ) ) + array_map( Input::scalar( ... ), $texts );
		Validate::fields( $values, Preferences::FIELDS );
		if ( false === ( $values['keep_payloads'] ?? null ) && Retention::keeps_payloads() ) {
			$input->confirm( 'This deletes the arguments and answers that were kept of earlier calls. Go on?' );
		}
		Preferences::change( $values );
		Terminal::success( 'Settings saved.' );
	}

	#[Command(
		'setting reset',
		'Gives settings of a capability their defaults again.',
		[ '<name>...' => 'Their names.', '--capability=<capability>' => 'The capability’s id.' ],
		[ '% opens_at closes_at --capability=bike-workshop' ]
	)]
	public static function reset( Input $input ): void {
		self::store( Catalog::current()->capability( $input->text( 'capability' ) ?? '' ), array_fill_keys( $input->arguments, null ) );
	}

	private static function owner( Input $input ): ?Capability {
		$id = $input->text( 'capability' );
		return null === $id ? null : Catalog::current()->capability( $id );
	}

	/**
	 * @return array<array-key, array<string, mixed>> By name.
	 */
	private static function settings( Input $input ): array {
		$capability = self::owner( $input );
		$schemas    = $capability->definition->settings ?? Preferences::FIELDS;
		$settings   = [];
		foreach ( null === $capability ? Preferences::all() : CapabilitySettings::of( $capability ) as $name => $value ) {
			$settings[ $name ] = [ 'name' => (string) $name, 'value' => $value, 'description' => $schemas[ $name ]['description'] ?? '', 'schema' => $schemas[ $name ] ];
		}
		return $settings;
	}

	/**
	 * @param array<array-key, string|null> $texts
	 */
	private static function store( Capability $capability, array $texts ): void {
		$change = SettingsChange::checked( $capability, $texts );
		$change->store();
		Terminal::warn( ...$change->finish() );
		Terminal::success( 'Settings saved.' );
	}
}
