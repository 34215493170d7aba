<?php

declare( strict_types=1 );

namespace SeluBridge\Cli;

use SeluBridge\Admin\Views\Setup;
use SeluBridge\Auth\Staff;
use SeluBridge\Catalog\Tool;
use SeluBridge\Configuration\StaffRoles;
use SeluBridge\Support\Options;

/**
 * The commands that choose which roles are staff, and switch capabilities' screens on for them.
 */
final class StaffCommands {
	private const ROLES = [ '<role>...' => 'Roles’ names. ' . Staff::ROLE . ' is made on request, and can do nothing else on the site.' ];

	#[Command( 'staff list', 'Lists the roles that are staff.', Command::FORMAT, [ '%' ] )]
	public static function list( Input $input ): void {
		$describe = static fn ( string $role ): array => [ 'role' => $role, 'always' => in_array( $role, StaffRoles::managing(), true ) ];
		$input->output()->items( array_map( $describe, [ ...StaffRoles::managing(), ...StaffRoles::chosen() ] ), [ 'role', 'always' ] );
	}

	#[Command( 'staff add', 'Makes roles staff.', self::ROLES, [ '% editor' ] )]
	public static function add( Input $input ): void {
		StaffRoles::choose( array_values( array_diff( [ ...StaffRoles::chosen(), ...$input->arguments ], StaffRoles::managing() ) ) );
		Terminal::success( 'Saved.' );
	}

	#[Command( 'staff remove', 'Ends roles’ being staff. They keep their tools.', [ '<role>...' => 'Roles’ names.' ], [ '% editor' ] )]
	public static function remove( Input $input ): void {
		$others = array_diff( $input->arguments, StaffRoles::chosen() );
		if ( [] !== $others ) {
			throw Remedies::failure( 'Not chosen as staff: ' . implode( ', ', $others ) . '.', 'staff list' );
		}
		StaffRoles::choose( array_values( array_diff( StaffRoles::chosen(), $input->arguments ) ) );
		Terminal::success( 'Saved.' );
	}

	#[Command( 'staff enable-views', 'Switches a capability’s screens on for staff. It releases no tool.', [ ...Command::CAPABILITY, ...Command::YES ], [ '% bike-workshop' ] )]
	public static function enable_views( Input $input ): void {
		$capability = $input->capability();
		if ( [] === $capability->definition->views ) {
			throw Remedies::failure( "{$capability->definition->id} has no screens.", 'tool update <tool> --roles=<roles>' );
		}
		$setup = new Setup( $capability );
		CapabilityCommands::show_requests( $capability );
		Terminal::lines( ...array_map( static fn ( Tool $tool ): string => "Staff get {$tool->ability}: {$tool->effect()}.", array_values( $setup->lacking() ) ) );
		$input->confirm( 'Switch its screens on?' );
		Options::locked( $setup->switch_on( ... ) );
		Terminal::success( 'Its screens are switched on.' );
	}
}
