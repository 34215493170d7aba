<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Ui;

use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Failure;

/**
 * A screen in wp-admin. It handles its own forms: it checks the permission and the nonce, performs the task, and
 * redirects with a notice. Untrusted text is escaped with esc_textarea(), because esc_html() would show "&lt;" as "<".
 */
abstract class Screen {

	public const PAGE       = AdminPage::Overview;
	public const PERMISSION = 'manage_options';

	/** Returned by perform() to render the page without a redirect, for a question or a secret that is shown once. */
	protected const STAY = '';

	/** The submitted form, if there was no redirect. It is shown again, so that nothing typed is lost. */
	protected ?Form $sent = null;

	private string $refusal = '';

	/**
	 * Runs before any output.
	 */
	final public function load(): void {
		if ( ! current_user_can( static::PERMISSION ) ) {
			wp_die( esc_html__( 'You may not manage this part of Selu Bridge.', 'selu-bridge' ), '', [ 'response' => 403 ] );
		}
		try {
			$form       = Form::received();
			$this->sent = $form;
			$next       = null === $form ? self::STAY : $this->perform( $form ) ?? static::PAGE->url( Query::all() );
			if ( self::STAY !== $next ) {
				wp_safe_redirect( $next, 303 );
				exit;
			}
		} catch ( Failure $failure ) {
			$this->refusal = $failure->getMessage();
			if ( null !== $this->sent ) {
				$this->sent->refusal = $failure;
			}
		}
		Assets::enqueue_style( 'admin' );
		try {
			$this->prepare();
		} catch ( Failure $failure ) {
			$this->refusal = trim( "{$this->refusal}\n{$failure->getMessage()}" );
		}
	}

	final public function show(): void {
		echo '<div class="wrap selu-bridge">';
		try {
			$this->render();
		} catch ( Failure $failure ) {
			Notice::inline( 'error', $failure->getMessage() );
		}
		echo '</div>';
	}

	/**
	 * Performs a form's task, and stores a Notice.
	 *
	 * @return string|null Where to go next, if not back here; or STAY.
	 * @throws Failure To show the form again with this message.
	 */
	protected function perform( Form $form ): ?string {
		throw $form->incomplete();
	}

	/**
	 * Runs before any output, to add screen options and assets or to send a download.
	 *
	 * @throws Failure To show the page with this message.
	 */
	protected function prepare(): void {
	}

	/**
	 * Prints the page, starting with heading().
	 *
	 * @throws Failure To show this message in place of the rest.
	 */
	abstract protected function render(): void;

	/**
	 * The form that is to be shown again, if it had this task.
	 */
	final protected function submitted( string $task ): ?Form {
		return $task === $this->sent?->task ? $this->sent : null;
	}

	/**
	 * @param array<string, string> $actions Links beside it, by their address.
	 */
	final protected function heading( ?string $title = null, array $actions = [] ): void {
		printf( '<h1 class="wp-heading-inline">%s</h1>', esc_textarea( $title ?? static::PAGE->title() ) );
		foreach ( $actions as $url => $text ) {
			printf( ' <a class="page-title-action" href="%s">%s</a>', esc_url( $url ), esc_textarea( $text ) );
		}
		echo '<hr class="wp-header-end">';
		Notice::render_stored();
		if ( '' !== $this->refusal ) {
			Notice::alert( 'error', $this->refusal );
		}
	}
}
