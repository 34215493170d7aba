<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Capabilities;

use Override;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Labels;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Admin\Ui\Values;
use SeluBridge\Sidecar\Management;
use SeluBridge\Support\Readable;

/**
 * The tab that shows a capability's containers for this site, and their logs.
 *
 * @phpstan-import-type Container from Management
 * @phpstan-import-type Log from Management
 */
final class ContainersPanel extends Panel {
	#[Override]
	public function title(): string {
		return __( 'Containers', 'selu-bridge' );
	}

	#[Override]
	public function render( ?Form $refused ): void {
		$report = Management::report( $this->capability );
		if ( null !== $report['runtime']['fault'] ) {
			Notice::inline( 'error', $report['runtime']['fault'] );
		}
		Text::paragraph( [] === $report['containers'] ? __( 'None is running. The next call starts one.', 'selu-bridge' ) : __( 'Stopping loses no stored data, and the next call starts a new container.', 'selu-bridge' ) );
		if ( [] !== $report['containers'] ) {
			Values::table( [ __( 'For', 'selu-bridge' ), __( 'State', 'selu-bridge' ), __( 'Started', 'selu-bridge' ) ], array_map( self::row( ... ), $report['containers'] ) );
		}
		echo '<div class="selu-bridge-buttons">';
		$this->button( 'stop', __( 'Stop', 'selu-bridge' ) );
		$this->button( 'restart', __( 'Restart', 'selu-bridge' ) );
		echo '</div>';
		Text::heading( __( 'Recent log', 'selu-bridge' ) );
		if ( [] === $report['logs'] ) {
			Text::paragraph( __( 'It has written nothing since the sidecar started.', 'selu-bridge' ) );
		}
		array_map( self::render_log( ... ), $report['logs'] );
	}

	#[Override]
	public function perform( Form $form ): string {
		match ( $form->task ) {
			'stop'    => Management::stop( $this->capability ),
			'restart' => Management::restart( $this->capability ),
			default   => throw $form->incomplete(),
		};
		return 'stop' === $form->task ? __( 'Stopped.', 'selu-bridge' ) : __( 'Restarted.', 'selu-bridge' );
	}

	/**
	 * @param Container $container
	 * @return list<string>
	 */
	private static function row( array $container ): array {
		$state = match ( $container['state'] ) {
			'starting' => __( 'Starting', 'selu-bridge' ),
			'idle'     => __( 'Idle', 'selu-bridge' ),
			'busy'     => __( 'Busy', 'selu-bridge' ),
			'stopping' => __( 'Stopping', 'selu-bridge' ),
			'spare'    => __( 'Spare, for the next user', 'selu-bridge' ),
			default    => __( 'Unknown', 'selu-bridge' ),
		};
		return [ 'spare' === $container['state'] ? '—' : self::whose( $container['user'] ), $state, Labels::time( (int) ( $container['started_at'] * 1000 ) ) ];
	}

	/**
	 * @param Log $log
	 */
	private static function render_log( array $log ): void {
		$title = self::whose( $log['user'] ) . ', ' . Labels::time( (int) ( $log['started_at'] * 1000 ) ) . ( null === $log['ended_at'] ? '' : ' – ' . Labels::time( (int) ( $log['ended_at'] * 1000 ) ) );
		printf( '<h3>%s</h3>', esc_textarea( $title ) );
		if ( null !== $log['failure'] ) {
			Notice::inline( 'error', $log['failure'] );
		}
		match ( $log['text'] ) {
			null    => Text::paragraph( __( 'Its log could not be read.', 'selu-bridge' ) ),
			''      => Text::paragraph( __( 'It has written nothing.', 'selu-bridge' ) ),
			default => Text::block( $log['text'] ),
		};
	}

	private static function whose( ?string $user ): string {
		return null === $user ? __( 'All users', 'selu-bridge' ) : Readable::user( (int) $user );
	}
}
