<?php

declare( strict_types=1 );

namespace SeluBridge\Cli;

use SeluBridge\Admin\Capabilities\CapabilityState;
use SeluBridge\Admin\Shared\RequestedAccess;
use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Tool;
use SeluBridge\Configuration\Pins;
use SeluBridge\Configuration\ToolRules;
use SeluBridge\Rest\CapabilityRoutes;
use SeluBridge\Sidecar\Management;
use SeluBridge\Support\Options;

/**
 * The commands that list capabilities, and grant or withdraw what they ask for.
 */
final class CapabilityCommands {

	#[Command( 'capability list', 'Lists the capabilities of the last sync.', Command::FORMAT, [ '%', '% --format=ids' ] )]
	public static function list( Input $input ): void {
		$input->output()->items( array_map( self::describe( ... ), $input->capabilities() ), [ 'id', 'label', 'state', 'granted', 'released', 'problem' ] );
	}

	#[Command( 'capability get', 'Shows a capability, with what it asks for.', [ ...Command::CAPABILITY, ...Command::FORMAT ], [ '% bike-workshop --field=requests' ] )]
	public static function get( Input $input ): void {
		$input->output()->item( self::describe( $input->capability() ) );
	}

	#[Command( 'capability grant', 'Allows a capability what it asks for.', [ ...Command::CAPABILITY, ...Command::YES ], [ '% bike-workshop --yes' ] )]
	public static function grant( Input $input ): void {
		$capability = $input->capability();
		if ( ! $capability->is_granted() ) {
			self::show_requests( $capability );
			$input->confirm( 'Allow that?' );
			ToolRules::grant( $capability );
		}
		Terminal::success( "{$capability->definition->id} has what it asks for." );
	}

	#[Command( 'capability withdraw', 'Withdraws a grant, switches the capability’s tools off and stops its containers.', [ ...Command::CAPABILITY, ...Command::YES ], [ '% bike-workshop' ] )]
	public static function withdraw( Input $input ): void {
		$capability = $input->capability();
		$input->confirm( "Switch off all tools of {$capability->definition->id}, and withdraw what it was allowed?" );
		Options::locked( static fn () => ToolRules::withdraw( $capability ) );
		Management::stop_after_withdrawal( $capability );
		Terminal::success( 'Withdrawn. Its stored data is kept.' );
	}

	#[Command( 'capability follow', 'On a development site, accepts a capability’s changes at each sync.', [ ...Command::CAPABILITY, '[--off]' => 'End that.' ], [ '% my-tools', '% my-tools --off' ] )]
	public static function follow( Input $input ): void {
		Pins::follow( $input->capability(), true !== $input->flag( 'off' ) );
		Terminal::success( 'Saved.' );
	}

	/**
	 * Says what a capability would be allowed, unless it has that already.
	 */
	public static function show_requests( Capability $capability ): void {
		if ( ! $capability->is_granted() ) {
			Terminal::lines( "This allows {$capability->definition->id} to " . RequestedAccess::as_line( $capability->definition->requests ) . '.' );
		}
	}

	/**
	 * @return array<string, mixed>
	 */
	private static function describe( Capability $capability ): array {
		$problem = CapabilityState::problem( $capability );
		return CapabilityRoutes::describe( $capability ) + [
			'description' => $capability->definition->description,
			'image_id'    => $capability->definition->image_id,
			'state'       => CapabilityState::of( $capability )->value,
			'problem'     => null === $problem ? null : Remedies::added_to( $problem ),
			'tools'       => count( $capability->tools ),
			'released'    => count( Tool::released( $capability->tools ) ),
		];
	}
}
