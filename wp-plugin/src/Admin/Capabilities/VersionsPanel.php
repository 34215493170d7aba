<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Capabilities;

use Override;
use SeluBridge\Admin\Shared\DefinitionDiff;
use SeluBridge\Admin\Shared\RequestedAccess;
use SeluBridge\Admin\Shared\SyncButton;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Configuration\StoredData;
use SeluBridge\Configuration\VersionReview;
use SeluBridge\Configuration\Versions;
use SeluBridge\Support\Failure;

/**
 * The tab that shows the versions of a package's capability, accepts an update, and goes back.
 */
final class VersionsPanel extends Panel {

	#[Override]
	public function title(): string {
		return __( 'Versions', 'selu-bridge' );
	}

	#[Override]
	public function render( ?Form $refused ): void {
		$definition = $this->capability->definition;
		$withdrawal = Versions::withdrawal( $this->capability );
		if ( null !== $withdrawal ) {
			Notice::inline( 'warning', $withdrawal );
		} elseif ( null !== $definition->version ) {
			/* translators: %s: A version's number and date. */
			Text::paragraph( sprintf( __( 'This site runs: %s.', 'selu-bridge' ), Versions::label( $definition->version ) ) );
		}
		// Each by itself, so that an update that was withdrawn since the last sync does not hide the way back.
		foreach ( [ $this->render_update( ... ), $this->render_way_back( ... ) ] as $render ) {
			$outcome = Failure::caught( $render );
			if ( is_wp_error( $outcome ) ) {
				Notice::inline( 'error', $outcome->get_error_message() );
			}
		}
		SyncButton::button();
	}

	#[Override]
	public function snapshot( string $task, ?Form $sent = null ): Snapshot {
		$version = $this->capability->definition->version ?? throw Failure::invalid( __( 'It does not come from an installed package, so it has no versions.', 'selu-bridge' ) );
		/* translators: %s: A version's number and date. */
		return parent::snapshot( $task )->fact( 'version', $version['number'], sprintf( __( 'This site runs: %s.', 'selu-bridge' ), Versions::label( $version ) ) );
	}

	#[Override]
	public function perform( Form $form ): string {
		$review = Versions::review( $this->capability, (int) $form->text( 'number' ) );
		$form->check( $this->snapshot_of( $review ) );
		Versions::use( $review, StoredData::tryFrom( $form->text( 'data' ) ) ?? StoredData::Keep );
		/* translators: %s: A version's number and date. */
		return sprintf( __( 'This site runs: %s.', 'selu-bridge' ), Versions::label( $review->version ) );
	}

	private function render_update(): void {
		$update = $this->capability->definition->update;
		if ( null === $update ) {
			Text::paragraph( __( 'No newer version is known.', 'selu-bridge' ) );
			return;
		}
		/* translators: %s: A version's number and date. */
		$this->render_review( Versions::review( $this->capability, $update['number'] ), __( 'Update: %s', 'selu-bridge' ), __( 'Accept the update', 'selu-bridge' ) );
	}

	private function render_way_back(): void {
		$definition = $this->capability->definition;
		if ( null === $definition->previous && null === $definition->withdrawn && ! $definition->went_back ) {
			return;
		}
		$review = Versions::review_going_back( $this->capability );
		if ( null !== $definition->previous ) {
			/* translators: %s: A version's number and date. */
			$this->render_review( $review, __( 'Earlier: %s', 'selu-bridge' ), __( 'Go back', 'selu-bridge' ) );
		} elseif ( null !== $definition->withdrawn ) {
			/* translators: %s: A version's number and date. */
			$this->render_review( $review, __( 'In its place: %s', 'selu-bridge' ), __( 'Use this version', 'selu-bridge' ) );
		} elseif ( null !== $review->backup_at ) {
			$this->render_review( $review, __( 'The data from before the update', 'selu-bridge' ), __( 'Continue', 'selu-bridge' ) );
		}
	}

	private function snapshot_of( VersionReview $review ): Snapshot {
		/* translators: %s: A tool's or a capability's label. */
		$changed = sprintf( __( '“%s” has a new definition.', 'selu-bridge' ), $review->other->definition->label );
		$choices = $review->data_choices();
		return $this->snapshot( 'switch' )->fact( 'definition', $review->other->fingerprint(), $changed )->fact( 'backup', $review->backup_at, (string) end( $choices ) );
	}

	private function render_review( VersionReview $review, string $title, string $button ): void {
		$title = sprintf( $title, Versions::label( $review->version ) );
		printf( '<section class="selu-bridge-version" aria-label="%s">', esc_attr( $title ) );
		Text::heading( $title );
		foreach ( $review->warnings() as $warning ) {
			Notice::inline( 'warning', $warning );
		}
		if ( ! $review->other->is_granted() ) {
			/* translators: %s: A list of things that a capability asks to do. */
			Text::paragraph( sprintf( __( 'It asks to %s.', 'selu-bridge' ), RequestedAccess::as_line( $review->other->definition->requests ) ) );
		}
		$this->render_difference( $review );

		Form::open( 'switch', [ 'number' => (string) $review->version['number'] ], shown: $this->snapshot_of( $review ) );
		$choices = $review->data_choices();
		if ( count( $choices ) > 1 ) {
			echo '<table class="form-table" role="presentation">';
			Fields::choices( __( 'Stored data', 'selu-bridge' ), '', 'data', $choices, [ StoredData::Keep->value ] );
			echo '</table>';
		} else {
			array_map( Text::paragraph( ... ), $choices );
		}
		Text::paragraph( __( 'Calls that are running finish first, and new ones wait a moment.', 'selu-bridge' ) );
		Form::close( $button, $review->is_update() ? 'button button-primary' : 'button' );
		echo '</section>';
	}

	private function render_difference( VersionReview $review ): void {
		if ( [] === $review->differences && [] === $review->files ) {
			return;
		}
		printf( '<details%s><summary>%s</summary>', esc_attr( $review->is_update() ? ' open' : '' ), esc_html__( 'What differs', 'selu-bridge' ) );
		DefinitionDiff::render( $review->other, $review->differences, __( 'Now', 'selu-bridge' ), Versions::label( [ 'installed_at' => null ] + $review->version ) );
		foreach ( $review->changed_files() as $file ) {
			printf( '<h3>%s</h3>', esc_textarea( $file['title'] ) );
			if ( null !== $file['diff'] ) {
				Text::block( $file['diff'] );
			}
		}
		echo '</details>';
	}
}
