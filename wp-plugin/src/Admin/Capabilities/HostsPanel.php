<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Capabilities;

use Override;
use SeluBridge\Admin\Shared\RequestedAccess;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Labels;
use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Admin\Ui\Values;
use SeluBridge\Configuration\Hosts;
use SeluBridge\Sidecar\Management;

/**
 * The tab that shows the hosts which a capability may reach, and those that it was refused.
 *
 * @phpstan-import-type Refused from Management
 */
final class HostsPanel extends Panel {
	#[Override]
	public function title(): string {
		return __( 'Hosts', 'selu-bridge' );
	}

	#[Override]
	public function render( ?Form $refused ): void {
		$requests = $this->capability->definition->requests;
		$own      = RequestedAccess::in_words( [ 'storage' => false, 'caller' => false ] + $requests );
		$typed    = $this->snapshot( 'hosts' )->form( 'hosts' === $refused?->task ? $refused : null );
		/* translators: %s: A list of things that a capability asks to do. */
		Text::paragraph( [] === $own ? __( 'It asks for no network access.', 'selu-bridge' ) : sprintf( __( 'It asks to %s.', 'selu-bridge' ), wp_sprintf_l( '%l', $own ) ) );
		$this->open( 'hosts' );
		echo '<table class="form-table" role="presentation">';
		Fields::lines( __( 'Also allowed', 'selu-bridge' ), __( 'One on each line: host, host:port or *.domain.', 'selu-bridge' ), 'added', $typed->text( 'added' ) );
		Fields::lines( __( 'Denied', 'selu-bridge' ), __( 'These are refused even if it asks for them.', 'selu-bridge' ), 'denied', $typed->text( 'denied' ) );
		echo '</table>';
		Form::close( __( 'Save hosts', 'selu-bridge' ) );
		Text::heading( __( 'Recently refused', 'selu-bridge' ) );
		$this->render_refused( Management::report( $this->capability )['refused_hosts'] );
	}

	#[Override]
	public function snapshot( string $task, ?Form $sent = null ): Snapshot {
		$snapshot = parent::snapshot( $task );
		$lists    = Hosts::of( $this->capability );
		$labels   = 'hosts' === $task ? [ 'added' => __( 'Also allowed', 'selu-bridge' ), 'denied' => __( 'Denied', 'selu-bridge' ) ] : [];
		foreach ( $labels as $name => $label ) {
			$snapshot->field( $name, implode( "\n", $lists[ $name ] ), $label, implode( ', ', $lists[ $name ] ) );
		}
		return $snapshot;
	}

	#[Override]
	public function save( Form $form ): void {
		$lines = static fn ( string $name ): array => (array) preg_split( '/[\s,]+/', $form->text( $name ), -1, PREG_SPLIT_NO_EMPTY );
		$lists = match ( $form->task ) {
			'hosts' => [ 'added' => $lines( 'added' ), 'denied' => $lines( 'denied' ) ],
			'allow' => [ 'added' => [ ...Hosts::of( $this->capability )['added'], $form->text( 'host' ) ] ],
			default => throw $form->incomplete(),
		};
		Hosts::change( $this->capability, $lists );
	}

	#[Override]
	public function perform( Form $form ): string {
		return __( 'Saved. It counts from the next call on.', 'selu-bridge' );
	}

	/**
	 * @param list<Refused> $hosts
	 */
	private function render_refused( array $hosts ): void {
		if ( [] === $hosts ) {
			Text::paragraph( __( 'It has not been refused a host since the sidecar started.', 'selu-bridge' ) );
			return;
		}
		Text::paragraph( __( 'Allow only a host that you know: the capability can send it anything that it holds.', 'selu-bridge' ) );
		Values::open_table( [ __( 'Host', 'selu-bridge' ), __( 'Calls', 'selu-bridge' ), __( 'Last time', 'selu-bridge' ), __( 'Action', 'selu-bridge' ) ] );
		foreach ( $hosts as $host ) {
			printf( '<tr><td>%s</td><td>%s</td><td>%s</td><td>', esc_textarea( $host['host'] ), esc_html( number_format_i18n( $host['calls'] ) ), esc_html( Labels::time( (int) ( $host['last_at'] * 1000 ) ) ) );
			$this->render_remedy( $host );
			echo '</td></tr>';
		}
		Values::close_table();
	}

	/**
	 * @param Refused $host
	 */
	private function render_remedy( array $host ): void {
		$lists  = Hosts::of( $this->capability );
		$remark = match ( true ) {
			$host['private']                                 => __( 'It has a private address, which only the sidecar’s operator can allow.', 'selu-bridge' ),
			Hosts::any_covers( $lists['denied'], $host['host'] ) => __( 'You have denied it.', 'selu-bridge' ),
			Hosts::any_covers( $lists['added'], $host['host'] )  => __( 'Allowed now.', 'selu-bridge' ),
			default                                          => null,
		};
		if ( null !== $remark ) {
			echo esc_html( $remark );
			return;
		}
		$this->open( 'allow', [ 'host' => $host['host'] ] );
		/* translators: %s: A host. */
		printf( '<button class="button button-small" aria-label="%s">%s</button></form>', esc_textarea( sprintf( __( 'Allow %s', 'selu-bridge' ), $host['host'] ) ), esc_html__( 'Allow', 'selu-bridge' ) );
	}
}
