<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Shared;

use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Configuration\CapabilityChange;
use SeluBridge\Configuration\Pins;
use SeluBridge\Configuration\Versions;
use SeluBridge\Support\AdminPage;

/**
 * Shows an administrator what they are asked to accept, and accepts exactly that.
 */
final class ChangeReview {

	public static function render( Capability $capability ): void {
		$withdrawal = Versions::withdrawal( $capability );
		if ( null !== $withdrawal ) {
			$url = AdminPage::versions_url( $capability->definition->id );
			Notice::next_step( "{$capability->definition->label}: {$withdrawal}", $url, __( 'Choose another version', 'selu-bridge' ) );
			return;
		}
		/* translators: %s: A capability's label. */
		$message = __( '“%s” has changed since you accepted it. Its changed tools are held: nobody can use them until you accept the difference.', 'selu-bridge' );
		printf( '<div class="notice notice-warning inline selu-bridge-changes"><p>%s</p>', esc_textarea( sprintf( $message, $capability->definition->label ) ) );
		if ( $capability->asks_for_more() ) {
			/* translators: %s: A list of things that a capability asks to do. */
			$asks = sprintf( __( 'It asks to %s.', 'selu-bridge' ), RequestedAccess::as_line( $capability->definition->requests ) );
			printf( '<p><strong>%s %s</strong></p>', esc_html__( 'It asks for more than you have allowed.', 'selu-bridge' ), esc_textarea( $asks ) );
		}
		$parts = Pins::differences( $capability );
		if ( in_array( CapabilityChange::UNKNOWN_TEXT, array_column( $parts, 'accepted' ), true ) ) {
			printf( '<p>%s</p>', esc_html__( 'A configuration file names a definition that this site never had, so the whole of the present one is shown.', 'selu-bridge' ) );
		}
		DefinitionDiff::render( $capability, $parts, __( 'Accepted', 'selu-bridge' ), __( 'Now', 'selu-bridge' ) );
		if ( [] === $parts && ! $capability->asks_for_more() ) {
			RequestedAccess::warn_of_grant( $capability );
		}
		Form::open( 'accept', [ 'capability' => $capability->definition->id ], shown: self::snapshot( $capability ) );
		Fields::submit( __( 'Accept', 'selu-bridge' ), 'button button-primary' );
		echo '</form></div>';
	}

	public static function accept( Form $form ): void {
		$capability = static fn (): Capability => Catalog::current()->capability( $form->text( 'capability' ) );
		$form->commit( static fn (): Snapshot => self::snapshot( $capability() ), static fn () => Pins::accept( $capability() ) );
		/* translators: %s: A capability's label. */
		Notice::store( 'success', sprintf( __( 'Accepted the changes to “%s”.', 'selu-bridge' ), $capability()->definition->label ) );
	}

	private static function snapshot( Capability $capability ): Snapshot {
		$snapshot = CapabilitySnapshot::with_access( $capability );
		foreach ( $capability->held_tools() as $tool ) {
			CapabilitySnapshot::with_pin( $tool, $snapshot );
		}
		return $snapshot;
	}
}
