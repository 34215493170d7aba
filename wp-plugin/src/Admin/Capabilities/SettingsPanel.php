<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Capabilities;

use Override;
use SeluBridge\Admin\Shared\CredentialFields;
use SeluBridge\Admin\Ui\Assets;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\View;
use SeluBridge\Configuration\CapabilitySettings;
use SeluBridge\Configuration\SettingsChange;

/**
 * The tab for a capability's settings and credentials on this site.
 */
final class SettingsPanel extends Panel {
	#[Override]
	public function title(): string {
		return __( 'Settings', 'selu-bridge' );
	}

	#[Override]
	public function render( ?Form $refused ): void {
		$rules       = $this->capability->definition->settings;
		$credentials = $this->capability->site_credentials();
		$personal    = array_column( $this->capability->user_credentials( get_current_user_id() )->declared, 'name' );
		if ( [] !== $rules ) {
			$this->render_settings( 'settings' === $refused?->task ? $refused : null );
		}
		if ( [] !== $credentials->declared ) {
			Text::heading( __( 'Credentials', 'selu-bridge' ) );
			Text::paragraph( __( 'They are stored encrypted, and used for every caller.', 'selu-bridge' ) );
			$this->open( 'credentials' );
			CredentialFields::render( $credentials );
			Form::close( __( 'Save credentials', 'selu-bridge' ) );
		}
		if ( [] !== $personal ) {
			/* translators: %s: A list of credentials' names. */
			Notice::next_step( sprintf( __( 'Each user enters their own %s on their profile.', 'selu-bridge' ), wp_sprintf_l( '%l', $personal ) ), get_edit_profile_url(), __( 'Your profile', 'selu-bridge' ) );
		} elseif ( [] === $rules && [] === $credentials->declared ) {
			Text::paragraph( __( 'This capability has no settings, and needs no credentials.', 'selu-bridge' ) );
		}
	}

	#[Override]
	public function snapshot( string $task, ?Form $sent = null ): Snapshot {
		$snapshot = parent::snapshot( $task );
		if ( 'credentials' === $task ) {
			return CredentialFields::snapshot( $this->capability->site_credentials(), $sent, $snapshot );
		}
		foreach ( CapabilitySettings::of( $this->capability ) as $name => $stored ) {
			$field = new SettingField( $this->capability->definition, $name );
			$snapshot->field( $field->key, $field->shown( $stored ), $field->input->label, $field->in_words( $stored ) );
		}
		return $snapshot;
	}

	#[Override]
	public function save( Form $form ): void {
		match ( $form->task ) {
			'settings'    => null,
			'credentials' => CredentialFields::save( $this->capability->site_credentials(), $form ),
			default       => throw $form->incomplete(),
		};
	}

	/**
	 * Settings are saved only here, because checking them may wait for the sidecar.
	 */
	#[Override]
	public function perform( Form $form ): ?string {
		if ( 'settings' !== $form->task ) {
			return parent::perform( $form );
		}
		$id     = $this->capability->definition->id;
		$change = SettingsChange::checked( $this->capability, $this->changed( $form ) );
		$form->commit( static fn (): Snapshot => ( new self( Catalog::current()->capability( $id ) ) )->snapshot( 'settings' ), $change->store( ... ) );
		$warnings = $change->finish();
		if ( [] === $warnings ) {
			return parent::perform( $form );
		}
		$view = null === $change->view ? [] : [ View::url( $this->capability->definition, $change->view['id'], $change->view['filters'] ) => __( 'Show them', 'selu-bridge' ) ];
		Notice::store( 'warning', implode( "\n", [ __( 'Saved.', 'selu-bridge' ), ...$warnings ] ), $view );
		return null;
	}

	private function render_settings( ?Form $sent ): void {
		$values = $this->snapshot( 'settings' )->form( null === $sent ? null : Form::filled( $this->posted( $sent ) + [ Form::SHOWN => $sent->text( Form::SHOWN ) ] ) );
		/** @var list<array{field: list<int|string>, message: string}> $errors */
		$errors = $sent?->refusal?->extra['fields'] ?? [];
		Assets::enqueue_script( 'rows' );
		$this->open( 'settings' );
		echo '<table class="form-table selu-bridge-settings" role="presentation">';
		foreach ( $this->fields() as $field ) {
			$field->render( $values->text( $field->key ), new SettingErrors( $errors ) );
		}
		echo '</table>';
		Form::close( __( 'Save settings', 'selu-bridge' ) );
	}

	/**
	 * An untouched default is not stored, so that it still follows an update.
	 *
	 * @return array<string, string|null>
	 */
	private function changed( Form $form ): array {
		$stored  = CapabilitySettings::of( $this->capability );
		$changed = [];
		foreach ( $this->fields() as $name => $field ) {
			$text = $field->posted( $form );
			if ( $form->has( $field->key ) && $text !== $field->shown( $stored[ $name ] ) ) {
				$may_be_blank     = is_string( $field->input->rule['default'] ?? null );
				$changed[ $name ] = '' === trim( $text ) && ! $may_be_blank ? null : $text;
			}
		}
		return $changed;
	}

	/**
	 * @return array<string, string> The text of each setting that the form has, by its key.
	 */
	private function posted( Form $form ): array {
		$posted = [];
		foreach ( $this->fields() as $field ) {
			$posted[ $field->key ] = $field->posted( $form );
		}
		return array_intersect_key( $posted, $form->fields );
	}

	/**
	 * @return array<string, SettingField> By name.
	 */
	private function fields(): array {
		$definition = $this->capability->definition;
		$names      = array_keys( $definition->settings );
		return array_combine( $names, array_map( static fn ( int|string $name ): SettingField => new SettingField( $definition, $name ), $names ) );
	}
}
