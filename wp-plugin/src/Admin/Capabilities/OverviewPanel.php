<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Capabilities;

use Override;
use SeluBridge\Admin\Shared\CapabilitySnapshot;
use SeluBridge\Admin\Shared\ChangeReview;
use SeluBridge\Admin\Shared\RequestedAccess;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Labels;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Admin\Ui\Values;
use SeluBridge\Catalog\Capability;
use SeluBridge\Configuration\Pins;
use SeluBridge\Configuration\ToolRules;
use SeluBridge\Configuration\Versions;
use SeluBridge\Sidecar\Management;
use SeluBridge\Support\AdminPage;

/**
 * The tab that shows a capability's description, granted access and limits.
 */
final class OverviewPanel extends Panel {
	#[Override]
	public function title(): string {
		return __( 'Overview', 'selu-bridge' );
	}

	#[Override]
	public function render( ?Form $refused ): void {
		$capability = $this->capability;
		$problem    = CapabilityState::problem( $capability );
		if ( [] !== $capability->held_tools() ) {
			ChangeReview::render( $capability );
		} elseif ( null !== $problem ) {
			Notice::inline( 'warning', $problem );
		}
		if ( null !== $capability->definition->update ) {
			/* translators: %s: A version's number and date. */
			$ready = sprintf( __( 'Update: %s', 'selu-bridge' ), Versions::label( $capability->definition->update ) );
			Notice::next_step( $ready, AdminPage::versions_url( $capability->definition->id ), __( 'Review the difference', 'selu-bridge' ) );
		}
		Text::paragraph( $capability->definition->description );
		printf(
			'<p>%s &middot; %s</p>',
			wp_kses_post( CapabilityState::of( $capability )->badge() ),
			wp_kses_post( Fields::link( AdminPage::Tools->url( [ 'of' => $capability->definition->id ] ), __( 'Tools', 'selu-bridge' ) . ': ' . CapabilityState::tools_in_words( $capability ) ) )
		);
		$this->render_grant();
		$this->render_limits();
		if ( Capability::may_follow() ) {
			$this->render_following();
		}
	}

	#[Override]
	public function snapshot( string $task, ?Form $sent = null ): Snapshot {
		$follows = $this->capability->follows();
		return match ( $task ) {
			'grant'  => CapabilitySnapshot::with_access( $this->capability ),
			'follow' => parent::snapshot( $task )->field( 'follow', $follows ? [ 'on' ] : [], __( 'Accept its changes at each sync, unless it asks for more', 'selu-bridge' ), Labels::yes_or_no( $follows ) ),
			default  => parent::snapshot( $task ),
		};
	}

	#[Override]
	public function save( Form $form ): void {
		match ( $form->task ) {
			'grant'    => ToolRules::grant( $this->capability ),
			'withdraw' => ToolRules::withdraw( $this->capability ),
			'follow'   => Pins::follow( $this->capability, $form->has( 'follow' ) ),
			default    => throw $form->incomplete(),
		};
	}

	#[Override]
	public function perform( Form $form ): ?string {
		if ( 'withdraw' === $form->task ) {
			Management::stop_after_withdrawal( $this->capability );
		}
		return parent::perform( $form );
	}

	private function render_grant(): void {
		$requests = RequestedAccess::in_words( $this->capability->definition->requests );
		Text::heading( __( 'What it may reach', 'selu-bridge' ) );
		if ( [] === $requests ) {
			Text::paragraph( __( 'It asks for nothing: no network, no stored data, and nothing about its callers.', 'selu-bridge' ) );
			return;
		}
		$is_granted = $this->capability->is_granted();
		Text::paragraph( $is_granted ? __( 'You have allowed it to:', 'selu-bridge' ) : __( 'It does not run until you allow it to:', 'selu-bridge' ) );
		Text::bullets( $requests );
		if ( $is_granted ) {
			$this->button( 'withdraw', __( 'Withdraw, and switch its tools off', 'selu-bridge' ) );
		} else {
			$this->button( 'grant', __( 'Allow', 'selu-bridge' ), 'button button-primary' );
		}
	}

	private function render_following(): void {
		Text::heading( __( 'While you develop it', 'selu-bridge' ) );
		$this->open( 'follow' );
		printf(
			'<p><label><input type="checkbox" name="follow"%s> %s</label></p>',
			esc_attr( $this->capability->follows() ? ' checked' : '' ),
			esc_html__( 'Accept its changes at each sync, unless it asks for more', 'selu-bridge' )
		);
		Form::close( __( 'Save', 'selu-bridge' ), 'button' );
	}

	private function render_limits(): void {
		Text::heading( __( 'What it may use', 'selu-bridge' ) );
		[ 'limits' => $limits, 'runtime' => $runtime ] = Management::report( $this->capability );
		if ( 'process' === $runtime['name'] ) {
			Notice::inline( 'warning', __( 'The process runtime enforces only the times.', 'selu-bridge' ) );
		}
		Values::facts(
			[
				__( 'Memory', 'selu-bridge' )               => (string) size_format( $limits['memory_mb'] << 20 ),
				__( 'Processor cores', 'selu-bridge' )      => number_format_i18n( $limits['cpus'], 2 ),
				__( 'Processes', 'selu-bridge' )            => number_format_i18n( $limits['processes'] ),
				__( 'Time for one call', 'selu-bridge' )    => human_time_diff( 0, max( 1, (int) $limits['call_seconds'] ) ),
				__( 'Stops when idle for', 'selu-bridge' )  => human_time_diff( 0, max( 1, (int) $limits['idle_seconds'] ) ),
				__( 'Image', 'selu-bridge' )                => $this->capability->definition->image_id,
			]
		);
	}
}
