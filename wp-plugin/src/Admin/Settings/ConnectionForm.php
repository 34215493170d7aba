<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Settings;

use SeluBridge\Admin\Shared\SyncButton;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Configuration\Sync;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Sidecar\SiteIdentity;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Failure;

/**
 * The forms that connect a sidecar and set the site's id.
 */
final class ConnectionForm {

	public static function render( ?Form $sent ): void {
		$connection = Connection::current();
		printf( '<h2>%s</h2>', esc_html__( 'Sidecar', 'selu-bridge' ) );
		if ( $connection->is_set() ) {
			printf( '<p>%s <code>%s</code></p>', esc_html__( 'Connected to', 'selu-bridge' ), esc_textarea( $connection->url ) );
		}
		if ( ! Connection::may_change() ) {
			Notice::inline( 'info', self::only_for_network() );
			return;
		}
		if ( Connection::is_fixed() ) {
			printf( '<p>%s</p>', esc_html__( 'The connection is set in wp-config.php.', 'selu-bridge' ) );
		} else {
			self::render_pairing();
			self::render_by_hand( $connection, 'connect' === $sent?->task ? $sent : null );
		}
		if ( $connection->is_set() && null === SiteIdentity::former_address() ) {
			self::render_site_id( 'site' === $sent?->task ? $sent : null );
		}
	}

	/**
	 * @return string|null Where to go next.
	 */
	public static function perform( Form $form ): ?string {
		if ( ! Connection::may_change() ) {
			throw Failure::invalid( self::only_for_network() );
		}
		if ( 'site' === $form->task ) {
			$form->commit( self::site_snapshot( ... ), static fn () => SiteIdentity::use_id( $form->text( 'site_id' ) ) );
			Notice::store( 'success', __( 'This site now has the stored data of that ID.', 'selu-bridge' ) );
			return null;
		}
		$form->check( self::snapshot() );
		$connection = 'pair' === $form->task ? Connection::paired( $form->text( 'pairing' ) ) : Connection::entered( $form->text( 'url' ), $form->text( 'token' ) );
		// Stored only once it has worked, so that a typing error breaks nothing.
		$catalog = Sync::fetch( $connection );
		$form->commit( self::snapshot( ... ), $connection->save( ... ) );
		Notice::store( 'success', __( 'Connected.', 'selu-bridge' ) . ' ' . SyncButton::summary( Sync::apply( $catalog ) ) );
		return AdminPage::Overview->url();
	}

	private static function snapshot(): Snapshot {
		$connection = Connection::current();
		$sentence   = __( 'The token has been changed. A secret is never shown again, so enter yours anew to replace it.', 'selu-bridge' );
		return ( new Snapshot() )
			->field( 'url', '' === $connection->url ? 'http://127.0.0.1:8790' : $connection->url, __( 'Address', 'selu-bridge' ) )
			->fact( 'token', wp_hash( "{$connection->token} {$connection->pin}" ), $sentence );
	}

	private static function site_snapshot(): Snapshot {
		return ( new Snapshot() )->field( 'site_id', SiteIdentity::stored_id(), __( 'Site ID', 'selu-bridge' ) );
	}

	private static function render_pairing(): void {
		Form::open( 'pair', shown: self::snapshot() );
		echo '<table class="form-table" role="presentation">';
		Fields::input(
			__( 'Pairing string', 'selu-bridge' ),
			__( 'The command “selu-bridge pair” prints it, on the sidecar’s machine. It holds a secret, and is never shown here again.', 'selu-bridge' ),
			[ 'name' => 'pairing', 'class' => 'large-text code', 'autocomplete' => 'off', 'spellcheck' => 'false', 'required' => '' ]
		);
		echo '</table>';
		Form::close( __( 'Connect', 'selu-bridge' ) );
	}

	private static function render_by_hand( Connection $connection, ?Form $typed ): void {
		self::open_details( __( 'Enter an address and a token instead', 'selu-bridge' ), 'connect', $typed, self::snapshot() );
		$address = self::snapshot()->form( $typed )->text( 'url' );
		self::render_field( Connection::URL_CONSTANT, __( 'Address', 'selu-bridge' ), __( 'As this server reaches it.', 'selu-bridge' ), [ 'name' => 'url', 'value' => $address ] );
		self::render_field(
			Connection::TOKEN_CONSTANT,
			__( 'Token', 'selu-bridge' ),
			$connection->is_set()
				? __( 'Stored, and never shown. Leave this empty to keep it; a new address needs it again.', 'selu-bridge' )
				: __( 'It is in the file “token” in the sidecar’s state folder.', 'selu-bridge' ),
			[ 'name' => 'token', 'type' => 'password', 'autocomplete' => 'new-password' ]
		);
		self::close_details( __( 'Use this address', 'selu-bridge' ) );
	}

	private static function render_site_id( ?Form $typed ): void {
		self::open_details( __( 'Whose stored data this site has', 'selu-bridge' ), 'site', $typed, self::site_snapshot() );
		Fields::input(
			__( 'Site ID', 'selu-bridge' ),
			__( 'The sidecar keeps this site’s data under this ID. Note it before you delete the plugin: entering it here again brings that data back.', 'selu-bridge' ),
			[ 'name' => 'site_id', 'class' => 'regular-text code', 'value' => self::site_snapshot()->form( $typed )->text( 'site_id' ) ]
		);
		$earlier = array_map( static fn ( array $use ): string => "{$use['id']} ({$use['address']})", SiteIdentity::earlier() );
		if ( [] !== $earlier ) {
			printf( '<tr><th scope="row">%s</th><td>', esc_html__( 'Earlier IDs', 'selu-bridge' ) );
			Text::bullets( $earlier );
			echo '</td></tr>';
		}
		self::close_details( __( 'Use this ID', 'selu-bridge' ) );
	}

	private static function open_details( string $summary, string $task, ?Form $typed, Snapshot $shown ): void {
		printf( '<details%s><summary>%s</summary>', esc_attr( null === $typed ? '' : ' open' ), esc_html( $summary ) );
		Form::open( $task, shown: $shown );
		echo '<table class="form-table" role="presentation">';
	}

	private static function close_details( string $button ): void {
		echo '</table>';
		Fields::submit( $button );
		echo '</form></details>';
	}

	/**
	 * @param array<string, string> $attributes
	 */
	private static function render_field( string $constant, string $label, string $help, array $attributes ): void {
		/* translators: %s: The name of a constant. */
		Fields::input( $label, defined( $constant ) ? sprintf( __( 'Set by %s in wp-config.php.', 'selu-bridge' ), $constant ) : $help, $attributes + ( defined( $constant ) ? [ 'disabled' => '' ] : [] ) );
	}

	private static function only_for_network(): string {
		return __( 'Only a network administrator may connect a sidecar.', 'selu-bridge' );
	}
}
