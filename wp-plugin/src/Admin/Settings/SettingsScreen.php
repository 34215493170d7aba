<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Settings;

use Override;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Labels;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Screen;
use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Configuration\Preferences;
use SeluBridge\Support\AdminPage;

/**
 * The screen for the connection, and for the settings that belong to no capability.
 */
final class SettingsScreen extends Screen {
	public const PAGE = AdminPage::Settings;

	#[Override]
	protected function perform( Form $form ): ?string {
		if ( 'preferences' === $form->task ) {
			$names  = array_keys( self::numbers() );
			$values = array_combine( $names, array_map( $form->number( ... ), $names ) ) + [ 'keep_payloads' => $form->has( 'keep_payloads' ) ];
			$form->commit( self::snapshot( ... ), static fn () => Preferences::change( $values ) );
			Notice::store( 'success', __( 'Settings saved.', 'selu-bridge' ) );
			return null;
		}
		if ( 'staff' === $form->task ) {
			StaffForm::perform( $form );
			return null;
		}
		return ConnectionForm::perform( $form );
	}

	#[Override]
	protected function render(): void {
		$this->heading();
		ConnectionForm::render( $this->sent );
		StaffForm::render( $this->submitted( 'staff' ) );
		$form = self::snapshot()->form( $this->submitted( 'preferences' ) );
		printf( '<h2>%s</h2>', esc_html__( 'Calls', 'selu-bridge' ) );
		Form::open( 'preferences', shown: self::snapshot() );
		echo '<table class="form-table" role="presentation">';
		foreach ( self::numbers() as $name => [ $label, $help ] ) {
			Fields::number( $label, $help, $name, $form->text( $name ), Preferences::FIELDS[ $name ] );
		}
		Fields::choices(
			__( 'Contents', 'selu-bridge' ),
			__( 'They often hold personal data. Switching this off deletes those that were kept.', 'selu-bridge' ),
			'keep_payloads[]',
			[ '1' => __( 'Keep each call’s arguments and answer', 'selu-bridge' ) ],
			array_values( $form->texts( 'keep_payloads' ) )
		);
		echo '</table>';
		Form::close( __( 'Save settings', 'selu-bridge' ) );
	}

	private static function snapshot(): Snapshot {
		$keeps    = true === Preferences::all()['keep_payloads'];
		$snapshot = new Snapshot();
		foreach ( self::numbers() as $name => [ $label ] ) {
			$snapshot->field( $name, (string) Preferences::number( $name ), $label );
		}
		return $snapshot->field( 'keep_payloads', $keeps ? [ '1' ] : [], __( 'Keep each call’s arguments and answer', 'selu-bridge' ), Labels::yes_or_no( $keeps ) );
	}

	/**
	 * @return array<'retention_days'|'approval_minutes'|'max_result_bytes', array{string, string}> The label and help of each.
	 */
	private static function numbers(): array {
		return [
			'retention_days'   => [ __( 'Days to keep activity', 'selu-bridge' ), __( 'Older calls are deleted.', 'selu-bridge' ) ],
			'approval_minutes' => [ __( 'Minutes to approve', 'selu-bridge' ), __( 'A call that nobody approves in this time expires.', 'selu-bridge' ) ],
			'max_result_bytes' => [ __( 'Largest answer in bytes', 'selu-bridge' ), __( 'An agent gets a larger answer as a link to a file.', 'selu-bridge' ) ],
		];
	}
}
