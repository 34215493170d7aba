<?php

declare( strict_types=1 );

namespace SeluBridge\Cli;

use SeluBridge\Admin\Shared\SyncButton;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Configuration\Sync;
use SeluBridge\Health\Checks;
use SeluBridge\Health\Finding;
use SeluBridge\Mcp\Adapter;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Sidecar\NewAddress;
use SeluBridge\Sidecar\SiteIdentity;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Urls;
use SeluBridge\Support\Validate;
use WP_CLI;

/**
 * The commands for the site's link to its sidecar, and for its health.
 */
final class SiteCommands {

	#[Command(
		'connect',
		'Connects a sidecar by the pairing string on standard input, and syncs.',
		[ '[--address=<url>]' => 'The sidecar’s address. Standard input is then its token.' ],
		[ 'selu-bridge pair | %', '% --address=http://127.0.0.1:8790 < token' ]
	)]
	public static function connect( Input $input ): void {
		if ( Connection::is_fixed() ) {
			throw Remedies::failure( 'The connection is set in wp-config.php. Remove SELU_BRIDGE_URL and SELU_BRIDGE_TOKEN there to use another.', 'sync' );
		}
		$address    = $input->text( 'address' );
		$connection = null === $address ? Connection::paired( Input::read( '-' ) ) : Connection::entered( $address, Input::read( '-' ) );
		// Stored only once it has worked, so that a typing error breaks nothing.
		try {
			$catalog = Sync::fetch( $connection );
		} catch ( Failure $failure ) {
			$advice = "Nothing was stored. Check that the sidecar runs at {$connection->url}, and have “selu-bridge pair” print its string again.";
			throw 'sidecar_unreachable' === $failure->reason ? Remedies::failure( "{$failure->getMessage()} {$advice}", 'connect' ) : $failure;
		}
		$connection->save();
		self::report( Sync::apply( $catalog ), "Connected to {$connection->url}." );
	}

	#[Command( 'sync', 'Fetches the capabilities and tools that the sidecar offers.', [], [ '%' ] )]
	public static function sync(): void {
		self::report( Sync::from( Connection::current() ), 'Synced.' );
	}

	#[Command( 'health', 'Runs the checks of Site Health. Exits with 1 if one is critical.', Command::FORMAT, [ '%', '% --format=json' ] )]
	public static function health( Input $input ): void {
		$findings = Finding::worst_first( Checks::all() );
		$describe = static fn ( Finding $finding ): array => [ 'label' => $finding->label, 'status' => $finding->status, 'advice' => Remedies::added_to( $finding->advice, $finding->url ) ];
		$input->output()->items( array_map( $describe, $findings ), [ 'label', 'status', 'advice' ] );
		if ( in_array( 'critical', array_column( $findings, 'status' ), true ) ) {
			WP_CLI::halt( 1 );
		}
	}

	#[Command( 'site get', 'Shows the site’s id, its address and its sidecar.', Command::FORMAT, [ '%', '% --field=id' ] )]
	public static function get( Input $input ): void {
		$input->output()->item(
			[
				'id'             => SiteIdentity::stored_id(),
				'address'        => Urls::site_address(),
				'former_address' => SiteIdentity::former_address(),
				'earlier_ids'    => SiteIdentity::earlier(),
				'sidecar'        => Connection::current()->url,
				'synced_at'      => Terminal::time( Catalog::current()->stored['synced_at'] ?? null ),
				'mcp_address'    => Adapter::is_usable() ? rest_url( Adapter::ROUTE ) : null,
			]
		);
	}

	#[Command(
		'site new-address',
		'Says why the site is at a new address, so that its tools run again.',
		[ '<answer>' => '"copy" starts with no stored data. "moved" keeps the data. "back" takes the data that the site had at this address before.', ...Command::YES ],
		[ '% copy --yes' ]
	)]
	public static function answer( Input $input ): void {
		$former = SiteIdentity::former_address();
		if ( null === $former ) {
			Terminal::success( 'The site’s address has not changed.' );
			return;
		}
		$answers = NewAddress::answers( $former );
		$answer  = $input->arguments[0];
		Terminal::lines( "This site was at {$former} and is now at " . Urls::site_address() . '.', $answers[ $answer ] ?? throw Validate::not_one_of( 'answer', $answer, array_keys( $answers ) ) );
		$input->confirm( 'Is that so?' );
		Terminal::success( NewAddress::apply( $answer, $former ) );
		$earlier = SiteIdentity::earlier_id();
		if ( null !== $earlier ) {
			Terminal::warn( 'The data that this site had here before is not in use. ' . Remedies::sentence( [ "site use-id {$earlier}" ] ) );
		}
	}

	#[Command( 'site use-id', 'Switches the site to the data that the sidecar keeps under an id.', [ '<id>' => 'The site id.', ...Command::YES ], [ '% 1b4e28ba-2fa1-41d2-883f-0016d3cca427' ] )]
	public static function use_id( Input $input ): void {
		$input->confirm( 'The data under the present id, ' . SiteIdentity::stored_id() . ', is kept but no longer used. Switch?' );
		SiteIdentity::use_id( $input->arguments[0] );
		Terminal::success( 'This site now has the stored data of that id.' );
	}

	private static function report( Catalog $catalog, string $done ): void {
		foreach ( $catalog->stored['problems'] ?? [] as $problem ) {
			if ( 'error' === $problem['severity'] ) {
				Terminal::warn( "{$problem['file']}:{$problem['line']}: {$problem['message']}" );
			}
		}
		foreach ( $catalog->capabilities as $id => $capability ) {
			if ( $capability->is_held() ) {
				Terminal::warn( "{$id} has changed, and is held. " . Remedies::sentence( [ "accept {$id}" ] ) );
			}
		}
		Terminal::success( "{$done} " . SyncButton::summary( $catalog ) );
	}
}
