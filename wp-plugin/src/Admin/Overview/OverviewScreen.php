<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Overview;

use Override;
use SeluBridge\Admin\Shared\SyncButton;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Screen;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Tool;
use SeluBridge\Health\Checks;
use SeluBridge\Health\Finding;
use SeluBridge\Health\SignInChecks;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Sidecar\SiteIdentity;

/**
 * The first screen: what is left to set up, and what is wrong.
 */
final class OverviewScreen extends Screen {
	#[Override]
	protected function perform( Form $form ): ?string {
		match ( $form->task ) {
			'address' => NewAddressForm::answer( $form ),
			'sync'    => SyncButton::perform(),
			default   => throw $form->incomplete(),
		};
		return null;
	}

	#[Override]
	protected function render(): void {
		$this->heading( 'Selu Bridge' );
		$former = SiteIdentity::former_address();
		if ( null !== $former ) {
			NewAddressForm::ask( $former );
			return;
		}
		self::render_problems( Catalog::current() );
		printf( '<p>%s</p>', esc_html__( 'Give AI agents real tools. The tools run in containers, outside WordPress, and you decide who may use which.', 'selu-bridge' ) );
		$sidecar = Checks::sidecar();
		if ( Connection::current()->is_set() ) {
			Findings::render( [ ...$sidecar, ...self::other_problems() ] );
		}
		Checklist::render( $sidecar[0] );
		if ( Connection::current()->is_set() ) {
			SyncButton::button();
		}
	}

	/**
	 * @return list<Finding> All but those that are steps of the checklist: the MCP Adapter, and a first release.
	 */
	private static function other_problems(): array {
		$tools    = [] === Tool::released( Catalog::current()->tools ) ? [] : Checks::tools();
		$findings = [ Checks::passwords(), ...$tools, ...Checks::operation(), ...SignInChecks::problems() ];
		return array_values( array_filter( $findings, static fn ( Finding $finding ): bool => 'good' !== $finding->status ) );
	}

	private static function render_problems( Catalog $catalog ): void {
		if ( get_locale() !== ( $catalog->stored['locale'] ?? get_locale() ) ) {
			Notice::inline( 'info', __( 'The site’s language has changed. Sync to get the capabilities’ labels and prompts in it.', 'selu-bridge' ) );
		}
		$problems = $catalog->stored['problems'] ?? [];
		if ( [] === $problems ) {
			return;
		}
		$has_errors = in_array( 'error', array_column( $problems, 'severity' ), true );
		/* translators: %s: A number of problems. */
		$summary = _n( 'The sidecar found %s problem in its capabilities.', 'The sidecar found %s problems in its capabilities.', count( $problems ), 'selu-bridge' );
		printf(
			'<div class="notice inline notice-%s"><details%s><summary>%s</summary><ul>',
			esc_attr( $has_errors ? 'error' : 'warning' ),
			esc_attr( $has_errors ? ' open' : '' ),
			esc_html( sprintf( $summary, number_format_i18n( count( $problems ) ) ) )
		);
		foreach ( $problems as $problem ) {
			printf( '<li><code>%s</code> %s</li>', esc_textarea( "{$problem['file']}:{$problem['line']}" ), esc_textarea( $problem['message'] ) );
		}
		echo '</ul></details></div>';
	}
}
