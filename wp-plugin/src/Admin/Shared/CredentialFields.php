<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Shared;

use SeluBridge\Abilities\CurrentRequest;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Calls\Gate;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Credentials\Credentials;
use SeluBridge\Support\Failure;
use WP_Error;

/**
 * Write-only fields for credentials, on a capability's page and on a user's own profile.
 */
final class CredentialFields {
	private const FIELD = 'selu_bridge_credentials';

	public static function render( Credentials $credentials ): void {
		echo '<table class="form-table" role="presentation">';
		foreach ( $credentials->declared as $credential ) {
			$status = $credentials->status( $credential['name'] );
			$field  = self::FIELD . '[' . self::field_key( $credentials, $credential['name'] ) . ']';
			$id     = Fields::open_row( $credential['name'] );
			// Not a password input, which would drop the line breaks of a key file.
			printf(
				'<textarea id="%1$s" aria-describedby="%1$s-help" name="%2$s[value]" rows="1" class="regular-text" style="-webkit-text-security:disc" autocomplete="off" autocapitalize="off" spellcheck="false"></textarea>',
				esc_attr( $id ),
				esc_attr( $field )
			);
			if ( 'unset' !== $status ) {
				printf( '<p><label><input type="checkbox" name="%s[remove]"> %s</label></p>', esc_attr( $field ), esc_html__( 'Remove', 'selu-bridge' ) );
			}
			$state = match ( $status ) {
				'set'        => __( 'Stored, and never shown. Leave this empty to keep it.', 'selu-bridge' ),
				'unreadable' => __( 'Stored, but unreadable: the site’s encryption key or salts have changed. Enter it again, or have them restored.', 'selu-bridge' ),
				default      => $credential['required'] ? __( 'Required, and not set.', 'selu-bridge' ) : __( 'Optional, and not set.', 'selu-bridge' ),
			};
			Fields::close_row( $id, trim( "{$state} {$credential['description']}" ) );
		}
		echo '</table>';
	}

	/**
	 * @param array<array-key, mixed> $form
	 */
	public static function save( Credentials $credentials, array $form ): void {
		$values = [];
		foreach ( array_column( $credentials->declared, 'name' ) as $name ) {
			$field = (array) ( ( (array) ( $form[ self::FIELD ] ?? [] ) )[ self::field_key( $credentials, $name ) ] ?? [] );
			$typed = is_string( $field['value'] ?? null ) ? str_replace( "\r\n", "\n", $field['value'] ) : '';
			// A line that was pasted often brings its line break along.
			$typed = str_contains( trim( $typed, "\n" ), "\n" ) ? $typed : trim( $typed, "\n" );
			if ( '' !== $typed || array_key_exists( 'remove', $field ) ) {
				$values[ $name ] = '' === $typed ? null : $typed;
			}
		}
		$credentials->change( $values );
	}

	public static function render_on_profile(): void {
		foreach ( Gate::own_credentials( CurrentRequest::caller() ) as $id => $credentials ) {
			/* translators: %s: A capability's label. */
			printf( '<h2>%s</h2>', esc_textarea( sprintf( __( 'Your credentials for %s', 'selu-bridge' ), Catalog::current()->capabilities[ $id ]->definition->label ) ) );
			printf( '<p>%s</p>', esc_html__( 'They are stored encrypted, and given to these tools whenever you or your agent use them.', 'selu-bridge' ) );
			self::render( $credentials );
		}
	}

	public static function save_from_profile( int $user ): void {
		check_admin_referer( "update-user_{$user}" );
		try {
			foreach ( Gate::own_credentials( CurrentRequest::caller() ) as $credentials ) {
				// Sanitizing would silently alter a password.
				self::save( $credentials, wp_unslash( $_POST ) );
			}
		} catch ( Failure $failure ) {
			add_action(
				'user_profile_update_errors',
				static function ( WP_Error $errors ) use ( $failure ): void {
					$errors->add( 'selu_bridge', esc_textarea( $failure->getMessage() ) );
				}
			);
		}
	}

	/**
	 * Includes the installation, so that an old form cannot give a credential to a package that has replaced this one.
	 */
	private static function field_key( Credentials $credentials, string $name ): string {
		return md5( "{$credentials->installation}:{$name}" );
	}
}
