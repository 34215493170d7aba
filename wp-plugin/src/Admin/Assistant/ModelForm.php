<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Assistant;

use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Assistant\Model;
use SeluBridge\Assistant\ModelKey;
use SeluBridge\Configuration\AssistantSettings;
use SeluBridge\Configuration\Preferences;
use SeluBridge\Support\Failure;
use SeluBridge\Support\PastedText;

/**
 * The form that chooses a model of one of WordPress's AI providers, or one at an OpenAI-compatible endpoint.
 */
final class ModelForm {
	public static function save( Form $form ): void {
		[ $provider, $model ] = '' === $form->text( 'choice' ) ? [ '', $form->text( 'model' ) ] : explode( '/', $form->text( 'choice' ), 2 ) + [ '', '' ];

		$values = array_map( PastedText::trim( ... ), [ 'assistant_provider' => $provider, 'assistant_model' => $model, 'assistant_base_url' => $form->text( 'base_url' ) ] );
		if ( '' === $provider && ( '' === $values['assistant_model'] ) !== ( '' === $values['assistant_base_url'] ) ) {
			throw Failure::invalid( __( 'Enter both the model’s address and its name.', 'selu-bridge' ) );
		}
		if ( '' !== $provider && ! in_array( PastedText::trim( $form->text( 'model' ) ), [ '', AssistantSettings::text( 'model' ) ], true ) ) {
			throw Failure::invalid( __( 'You have chosen a provider’s model, and also named one at an endpoint. Choose “The endpoint below”, or empty the model’s name.', 'selu-bridge' ) );
		}
		$form->commit(
			self::snapshot( ... ),
			static function () use ( $values, $form ): void {
				Preferences::change( $values );
				if ( '' !== $form->text( 'key' ) ) {
					ModelKey::set( $form->text( 'key' ) );
				} elseif ( $form->has( 'delete_key' ) ) {
					ModelKey::delete();
				}
			}
		);
	}

	public static function render( ?Form $sent ): void {
		$no_client = Model::why_no_client();
		if ( null !== $no_client ) {
			Notice::inline( 'warning', $no_client );
			return;
		}
		$choices = [];
		foreach ( Model::choices() as $choice ) {
			$choices[ "{$choice['provider']}/{$choice['model']}" ] = $choice['label'];
		}
		if ( [] === $choices && null !== Model::why_unusable() ) {
			$advice = __( 'No AI provider on this site offers a model that can use tools. Connect one, or enter an endpoint below.', 'selu-bridge' );
			Notice::next_step( $advice, admin_url( 'options-connectors.php' ), __( 'Connect an AI provider', 'selu-bridge' ) );
		}
		$form = self::snapshot()->form( $sent );
		Form::open( 'model', shown: self::snapshot() );
		echo '<table class="form-table" role="presentation">';
		$choices += [ '' => __( 'The endpoint below', 'selu-bridge' ) ];
		Fields::select( __( 'Model', 'selu-bridge' ), __( 'A provider’s models use the key that WordPress has for it.', 'selu-bridge' ), 'choice', $choices, $form->text( 'choice' ) );
		echo '</table>';
		Text::heading( __( 'An OpenAI-compatible endpoint', 'selu-bridge' ) );
		echo '<table class="form-table" role="presentation">';
		self::render_endpoint( $form );
		echo '</table>';
		Form::close( __( 'Save settings', 'selu-bridge' ) );
	}

	private static function render_endpoint( Form $form ): void {
		$address = __( 'Such as http://127.0.0.1:11434/v1 for Ollama on this server. Outside your own network, use https://.', 'selu-bridge' );
		Fields::input( __( 'Address', 'selu-bridge' ), $address, [ 'name' => 'base_url', 'value' => $form->text( 'base_url' ), 'inputmode' => 'url' ] );
		Fields::input( __( 'Model’s name', 'selu-bridge' ), __( 'As the endpoint calls it. The model must be able to use tools.', 'selu-bridge' ), [ 'name' => 'model', 'value' => $form->text( 'model' ) ] );
		$has_key = null !== ModelKey::get();
		$help    = $has_key ? __( 'One is stored for this address. Leave the field empty to keep it.', 'selu-bridge' ) : __( 'None is stored for this address. A local model may need none.', 'selu-bridge' );
		Fields::input( __( 'Key', 'selu-bridge' ), $help, [ 'type' => 'password', 'name' => 'key', 'autocomplete' => 'new-password' ] );
		if ( $has_key ) {
			Fields::choices( __( 'Stored key', 'selu-bridge' ), '', 'delete_key[]', [ '1' => __( 'Delete it', 'selu-bridge' ) ], [] );
		}
	}

	private static function snapshot(): Snapshot {
		[ $provider, $model ] = [ AssistantSettings::text( 'provider' ), AssistantSettings::text( 'model' ) ];
		return ( new Snapshot() )
			->field( 'choice', '' === $provider ? '' : "{$provider}/{$model}", __( 'Model', 'selu-bridge' ) )
			->field( 'base_url', AssistantSettings::text( 'base_url' ), __( 'Address', 'selu-bridge' ) )
			->field( 'model', '' === $provider ? $model : '', __( 'Model’s name', 'selu-bridge' ) );
	}
}
