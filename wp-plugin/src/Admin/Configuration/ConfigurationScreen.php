<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Configuration;

use Override;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Screen;
use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Configuration\Document;
use SeluBridge\Configuration\Plan;
use SeluBridge\Configuration\PlanReport;
use SeluBridge\Files\Download;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Failure;

/**
 * The screen that downloads the site's configuration, and applies one after showing the difference.
 */
final class ConfigurationScreen extends Screen {
	public const PAGE = AdminPage::Configuration;

	/** Encoded for a URL, a long document would take three times its size. */
	private const MULTIPART = [ 'enctype' => 'multipart/form-data' ];

	private string $text = '';
	private ?Plan $plan  = null;

	#[Override]
	protected function perform( Form $form ): ?string {
		if ( 'download' === $form->task ) {
			self::download();
		}
		$this->text = self::document( $form );
		$plan       = Plan::from_text( $this->text );
		$this->plan = $plan;
		if ( 'apply' !== $form->task ) {
			return self::STAY;
		}
		$form->check( self::snapshot( $plan ) );
		self::announce( $plan->apply() );
		return null;
	}

	#[Override]
	protected function render(): void {
		$this->heading();
		if ( null !== $this->plan ) {
			$this->render_plan( $this->plan );
			return;
		}
		Text::heading( __( 'Export', 'selu-bridge' ) );
		Text::paragraph( __( 'One file has this site’s settings and staff roles, and each capability’s grants, settings and tools. It has no credentials, stored data, pages or WordPress settings, and nothing of the connection to the sidecar.', 'selu-bridge' ) );
		Form::open( 'download' );
		Form::close( __( 'Download configuration', 'selu-bridge' ), 'button' );
		Text::heading( __( 'Apply a configuration', 'selu-bridge' ) );
		Text::paragraph( __( 'It makes this site match the file, and switches off the tools that the file does not name. You see the difference first.', 'selu-bridge' ) );
		Form::open( 'compare', attributes: self::MULTIPART );
		echo '<table class="form-table" role="presentation">';
		/* translators: %s: A size, such as "2 MB". */
		$limit = sprintf( __( 'A configuration can have at most %s.', 'selu-bridge' ), (string) size_format( Document::MAX_BYTES ) );
		Fields::input( __( 'Configuration file', 'selu-bridge' ), $limit, [ 'type' => 'file', 'name' => 'file', 'accept' => '.json,application/json' ] );
		Fields::lines( __( 'Or paste its text', 'selu-bridge' ), __( 'This counts only if no file is chosen.', 'selu-bridge' ), 'document', $this->sent?->text( 'document' ) ?? '' );
		echo '</table>';
		Form::close( __( 'Show the difference', 'selu-bridge' ) );
	}

	private function render_plan( Plan $plan ): void {
		$changes = $plan->report->changes;
		foreach ( $plan->report->remarks() + ( [] === $changes ? [] : [ __( 'What will change', 'selu-bridge' ) => $changes ] ) as $heading => $lines ) {
			Text::heading( $heading );
			Text::bullets( $lines );
		}
		if ( [] === $changes ) {
			Notice::next_step( PlanReport::nothing_differs(), self::PAGE->url(), __( 'Back', 'selu-bridge' ) );
			return;
		}
		Form::open( 'apply', [ 'document' => $this->text ], self::MULTIPART, self::snapshot( $plan ) );
		Form::close_with_cancel( __( 'Apply these changes', 'selu-bridge' ), self::PAGE->url() );
	}

	private static function document( Form $form ): string {
		$file = $form->files( 'file' )[0] ?? null;
		if ( null === $file && '' === trim( $form->text( 'document' ) ) ) {
			throw Failure::invalid( __( 'Choose a file, or paste its text.', 'selu-bridge' ) );
		}
		return null === $file ? $form->text( 'document' ) : (string) file_get_contents( $file['path'], length: Document::MAX_BYTES + 1 );
	}

	private static function snapshot( Plan $plan ): Snapshot {
		$snapshot = new Snapshot();
		foreach ( $plan->basis as $path => $hash ) {
			/* translators: %s: A part of the configuration, such as "settings". */
			$snapshot->fact( (string) $path, $hash, sprintf( __( 'On this site, %s has changed.', 'selu-bridge' ), $path ) );
		}
		return $snapshot;
	}

	private static function announce( PlanReport $report ): void {
		$lines = [ [] === $report->changes ? PlanReport::nothing_differs() : __( 'The configuration has been applied.', 'selu-bridge' ) ];
		foreach ( $report->remarks() as $heading => $items ) {
			$lines[] = implode( "\n• ", [ "{$heading}:", ...$items ] );
		}
		$review = [] === $report->held ? [] : [ AdminPage::Tools->url( [ 'status' => 'held' ] ) => __( 'Review the difference', 'selu-bridge' ) ];
		Notice::store( [] === $report->remarks() ? 'success' : 'warning', implode( "\n\n", $lines ), $review );
	}

	private static function download(): never {
		$path = Download::temporary_file();
		// @mago-expect lint:use-wp-functions
		file_put_contents( $path, Document::export() );
		Download::send( $path, 'selu-bridge.json', 'application/json' );
		exit;
	}
}
