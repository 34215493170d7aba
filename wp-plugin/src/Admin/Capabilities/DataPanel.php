<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Capabilities;

use Override;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Calls\DataChange;
use SeluBridge\Files\Download;
use SeluBridge\Health\Backups;
use SeluBridge\Sidecar\Management;
use SeluBridge\Sidecar\SiteIdentity;
use SeluBridge\Support\Failure;

/**
 * The tab that backs up, restores and deletes a capability's data for this site.
 */
final class DataPanel extends Panel {
	#[Override]
	public function title(): string {
		return __( 'Stored data', 'selu-bridge' );
	}

	#[Override]
	public function render( ?Form $refused ): void {
		$report = Management::report( $this->capability );
		if ( null === $report['data_bytes'] ) {
			Notice::inline( 'warning', $report['runtime']['fault'] ?? __( 'The size of its data could not be measured.', 'selu-bridge' ) );
		} else {
			/* translators: %s: A size, such as 12 KB. */
			Text::paragraph( sprintf( __( 'It keeps %s for this site, on the sidecar’s machine. A backup of WordPress does not include that.', 'selu-bridge' ), (string) size_format( $report['data_bytes'] ) ) );
		}
		$nightly = Backups::finding( Management::status() );
		if ( null !== $nightly ) {
			Notice::inline( [ 'good' => 'info', 'recommended' => 'warning', 'critical' => 'error' ][ $nightly->status ], "{$nightly->label}. {$nightly->advice}" );
		}
		$this->button( 'back_up', __( 'Download a backup', 'selu-bridge' ), 'button button-primary' );

		Text::heading( __( 'Restore', 'selu-bridge' ) );
		$this->open( 'restore', [], [ 'enctype' => 'multipart/form-data' ] );
		printf( '<p><label>%s <input type="file" name="backup" required></label></p>', esc_html__( 'Backup file', 'selu-bridge' ) );
		self::close_with_consent( __( 'Replace all that it has stored now', 'selu-bridge' ), __( 'Restore', 'selu-bridge' ) );

		Text::heading( __( 'Delete', 'selu-bridge' ) );
		$this->open( 'delete' );
		self::close_with_consent( __( 'Delete all that it has stored for this site, for good', 'selu-bridge' ), __( 'Delete the data', 'selu-bridge' ) );
	}

	#[Override]
	public function snapshot( string $task, ?Form $sent = null ): Snapshot {
		/* translators: 1: A field's label, 2: Its value. */
		$sentence = sprintf( __( '“%1$s” is now: %2$s', 'selu-bridge' ), __( 'Site ID', 'selu-bridge' ), SiteIdentity::id() );
		return parent::snapshot( $task )->fact( 'site', SiteIdentity::id(), $sentence );
	}

	#[Override]
	public function perform( Form $form ): string {
		if ( 'back_up' === $form->task ) {
			$this->download();
		}
		if ( ! $form->has( 'sure' ) ) {
			throw Failure::invalid( __( 'Tick the box to confirm. Nothing has changed.', 'selu-bridge' ) );
		}
		match ( $form->task ) {
			'restore' => DataChange::restore( $this->capability, $form->files( 'backup' )[0]['path'] ?? throw Failure::invalid( __( 'Choose a backup file.', 'selu-bridge' ) ) ),
			'delete'  => DataChange::delete( $this->capability ),
			default   => throw $form->incomplete(),
		};
		return 'restore' === $form->task ? __( 'The backup is restored.', 'selu-bridge' ) : __( 'The data is deleted.', 'selu-bridge' );
	}

	private function download(): never {
		$file = Download::temporary_file();
		Management::back_up( $this->capability, $file );
		Download::send( $file, sprintf( '%s-%s.tar.gz', $this->capability->definition->id, (string) wp_date( 'Y-m-d-Hi' ) ), 'application/gzip' );
		exit;
	}

	private static function close_with_consent( string $consent, string $button ): void {
		printf( '<p><label><input type="checkbox" name="sure" required> %s</label></p>', esc_html( $consent ) );
		Form::close( $button, 'button' );
	}
}
