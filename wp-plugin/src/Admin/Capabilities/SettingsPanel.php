<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Capabilities;

use Override;
use SeluBridge\Admin\Shared\CredentialFields;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Configuration\CapabilitySettings;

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
		foreach ( CapabilitySettings::of( $this->capability ) as $name => $value ) {
			$rule = $this->capability->definition->settings[ $name ];
			$snapshot->field( self::field( $name ), $value, (string) ( $rule['title'] ?? $name ), self::options( $rule )[ $value ] ?? $value );
		}
		return $snapshot;
	}

	#[Override]
	public function save( Form $form ): void {
		match ( $form->task ) {
			'settings'    => CapabilitySettings::change( $this->capability, $this->changed( $form ) ),
			'credentials' => CredentialFields::save( $this->capability->site_credentials(), $form ),
			default       => throw $form->incomplete(),
		};
	}

	private function render_settings( ?Form $sent ): void {
		$values = $this->snapshot( 'settings' )->form( $sent );
		$this->open( 'settings' );
		echo '<table class="form-table" role="presentation">';
		foreach ( $this->capability->definition->settings as $name => $rule ) {
			$label   = (string) ( $rule['title'] ?? $name );
			$help    = (string) ( $rule['description'] ?? '' );
			$field   = self::field( $name );
			$value   = $values->text( $field );
			$options = self::options( $rule );
			match ( true ) {
				[] !== $options                                       => Fields::select( $label, $help, $field, $options, $value ),
				str_contains( $value, "\n" ) || strlen( $value ) > 45 => Fields::lines( $label, $help, $field, $value ),
				default                                               => Fields::input( $label, $help, [ 'name' => $field, 'value' => $value ] ),
			};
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
		$changed = [];
		foreach ( CapabilitySettings::of( $this->capability ) as $name => $before ) {
			$text = $form->text( self::field( $name ) );
			if ( $form->has( self::field( $name ) ) && $text !== $before ) {
				$may_be_blank     = is_string( $this->capability->definition->settings[ $name ]['default'] ?? null );
				$changed[ $name ] = '' === trim( $text ) && ! $may_be_blank ? null : $text;
			}
		}
		return $changed;
	}

	/**
	 * @param array<string, mixed> $rule
	 * @return array<array-key, string> Empty unless there is a fixed choice.
	 */
	private static function options( array $rule ): array {
		if ( 'boolean' === ( $rule['type'] ?? null ) ) {
			return [ 'true' => __( 'Yes', 'selu-bridge' ), 'false' => __( 'No', 'selu-bridge' ) ];
		}
		$texts = array_map( CapabilitySettings::as_text( ... ), (array) ( $rule['enum'] ?? [] ) );
		return array_combine( $texts, $texts );
	}

	/**
	 * PHP would alter dots, spaces and brackets in a field's name.
	 */
	private static function field( int|string $name ): string {
		return 'setting_' . bin2hex( (string) $name );
	}
}
