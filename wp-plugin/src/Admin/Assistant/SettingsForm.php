<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Assistant;

use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Labels;
use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Configuration\AssistantSettings;
use SeluBridge\Configuration\Preferences;
use SeluBridge\Support\PastedText;

/**
 * A form for some of the assistant's settings. Each setting's schema decides on its field.
 */
final class SettingsForm {
	/**
	 * @param array<string, array{string, string}> $fields The label and help of each.
	 */
	private function __construct( private readonly string $task, private readonly array $fields ) {
	}

	public static function chat(): self {
		return new self(
			'chat',
			[
				'assistant_instructions' => [ __( 'Your instructions', 'selu-bridge' ), __( 'A few lines for the model, such as what you offer and the tone that you want. Visitors may get it to repeat them.', 'selu-bridge' ) ],
				'assistant_contact'      => [ __( 'Contact details', 'selu-bridge' ), __( 'Such as your phone number. Visitors read this when the assistant cannot help.', 'selu-bridge' ) ],
				'assistant'              => [ __( 'Let visitors chat', 'selu-bridge' ), __( 'Their messages then go to the model’s provider, who may charge you for them. Clear your page cache after changing this.', 'selu-bridge' ) ],
			]
		);
	}

	public static function limits(): self {
		return new self(
			'limits',
			[
				'assistant_daily_tokens'   => [ __( 'Tokens a day', 'selu-bridge' ), __( 'For the whole site. You get an email when they are spent.', 'selu-bridge' ) ],
				'assistant_visitor_turns'  => [ __( 'Messages a day from one person', 'selu-bridge' ), __( 'A visitor who is not signed in is known by their browser.', 'selu-bridge' ) ],
				'assistant_address_turns'  => [ __( 'Messages a day from one IP address', 'selu-bridge' ), __( 'People in one office or mobile network can share an address.', 'selu-bridge' ) ],
				'assistant_message_length' => [ __( 'Characters in a message', 'selu-bridge' ), __( 'The visitor is asked to shorten a longer one.', 'selu-bridge' ) ],
				'assistant_steps'          => [ __( 'Steps for one message', 'selu-bridge' ), __( 'Each step is one request to the model.', 'selu-bridge' ) ],
				'assistant_parallel_turns' => [ __( 'Answers at once', 'selu-bridge' ), __( 'Each keeps one of the site’s PHP workers waiting. Other visitors wait their turn.', 'selu-bridge' ) ],
				'assistant_wait_seconds'   => [ __( 'Seconds to wait for the model', 'selu-bridge' ), __( 'For each step. A local model can need minutes.', 'selu-bridge' ) ],
				'assistant_keep_hours'     => [ __( 'Hours to keep a chat', 'selu-bridge' ), __( 'Counted from its last message.', 'selu-bridge' ) ],
			]
		);
	}

	public function save( Form $form ): void {
		$values = [];
		foreach ( array_keys( $this->fields ) as $name ) {
			$values[ $name ] = match ( Preferences::FIELDS[ $name ]['type'] ) {
				'boolean' => $form->has( $name ),
				'integer' => $form->number( $name ),
				default   => PastedText::trim( $form->text( $name ) ),
			};
		}
		$form->commit( $this->snapshot( ... ), static fn () => Preferences::change( $values ) );
	}

	public function render( ?Form $sent ): void {
		$form = $this->snapshot()->form( $sent );
		Form::open( $this->task, shown: $this->snapshot() );
		echo '<table class="form-table" role="presentation">';
		foreach ( $this->fields as $name => [ $label, $help ] ) {
			$schema = Preferences::FIELDS[ $name ];
			match ( $schema['type'] ) {
				'boolean' => Fields::choices( __( 'Live', 'selu-bridge' ), $help, "{$name}[]", [ '1' => $label ], array_values( $form->texts( $name ) ) ),
				'integer' => Fields::number( $label, $help, $name, $form->text( $name ), $schema ),
				default   => Fields::lines( $label, $help, $name, $form->text( $name ) ),
			};
		}
		echo '</table>';
		Form::close( __( 'Save settings', 'selu-bridge' ) );
	}

	private function snapshot(): Snapshot {
		$snapshot = new Snapshot();
		foreach ( $this->fields as $name => [ $label ] ) {
			$value = AssistantSettings::all()[ $name ];
			is_bool( $value ) ? $snapshot->field( $name, $value ? [ '1' ] : [], $label, Labels::yes_or_no( $value ) ) : $snapshot->field( $name, (string) $value, $label );
		}
		return $snapshot;
	}
}
