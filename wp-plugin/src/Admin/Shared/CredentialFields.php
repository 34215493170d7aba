<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Shared;

use SeluBridge\Abilities\CurrentRequest;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Calls\Gate;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Credentials\Credentials;
use SeluBridge\Credentials\EnteredSecret;
use SeluBridge\Support\Failure;
use SeluBridge\Support\UserMeta;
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
	 * @param Form|null $sent If given, only the credentials that it changes count.
	 */
	public static function snapshot( Credentials $credentials, ?Form $sent, Snapshot $snapshot ): Snapshot {
		foreach ( array_keys( null === $sent ? $credentials->declared : self::entered( $credentials, $sent ) ) as $name ) {
			/* translators: %s: A credential's name. */
			$sentence = sprintf( __( 'The credential %s has been changed. A secret is never shown again, so enter yours anew to replace it.', 'selu-bridge' ), $name );
			$snapshot->fact( self::field_key( $credentials, (string) $name ), $credentials->version( (string) $name ), $sentence );
		}
		return $snapshot;
	}

	public static function save( Credentials $credentials, Form $form ): void {
		$credentials->change( self::entered( $credentials, $form ) );
	}

	public static function render_on_profile(): void {
		foreach ( self::own() as $id => $credentials ) {
			/* translators: %s: A capability's label. */
			printf( '<h2>%s</h2>', esc_textarea( sprintf( __( 'Your credentials for %s', 'selu-bridge' ), Catalog::current()->capabilities[ $id ]->definition->label ) ) );
			printf( '<p>%s</p>', esc_html__( 'They are stored encrypted, and given to these tools whenever you or your agent use them.', 'selu-bridge' ) );
			self::render( $credentials );
		}
		Fields::hidden( self::FIELD . '[' . Form::SHOWN . ']', self::own_snapshot( null )->digests() );
	}

	public static function save_from_profile( int $user ): void {
		check_admin_referer( "update-user_{$user}" );
		// Sanitizing would silently alter a password.
		$fields = (array) ( wp_unslash( $_POST )[ self::FIELD ] ?? [] );
		$form   = Form::filled( [ self::FIELD => $fields ] + array_intersect_key( $fields, [ Form::SHOWN => true ] ) );
		try {
			// Most profiles are saved with no credential, and need no lock.
			if ( '' !== self::own_snapshot( $form )->digests() ) {
				$now = static function () use ( $user, $form ): Snapshot {
					UserMeta::forget( $user );
					return self::own_snapshot( $form );
				};
				$form->commit( $now, static fn (): array => array_map( static fn ( Credentials $own ) => self::save( $own, $form ), self::own() ) );
			}
		} catch ( Failure $failure ) {
			add_action(
				'user_profile_update_errors',
				static function ( WP_Error $errors ) use ( $failure ): void {
					$errors->add( 'selu_bridge', nl2br( esc_textarea( $failure->getMessage() ) ) );
				}
			);
		}
	}

	/**
	 * @return array<string, Credentials> The current user's, by capability.
	 */
	private static function own(): array {
		return Gate::own_credentials( CurrentRequest::caller() );
	}

	private static function own_snapshot( ?Form $sent ): Snapshot {
		return array_reduce( self::own(), static fn ( Snapshot $snapshot, Credentials $own ): Snapshot => self::snapshot( $own, $sent, $snapshot ), new Snapshot() );
	}

	/**
	 * @return array<string, string|null> By name. Null removes one.
	 */
	private static function entered( Credentials $credentials, Form $form ): array {
		$values = [];
		foreach ( array_column( $credentials->declared, 'name' ) as $name ) {
			$field = (array) ( ( (array) ( $form->fields[ self::FIELD ] ?? [] ) )[ self::field_key( $credentials, $name ) ] ?? [] );
			$typed = is_string( $field['value'] ?? null ) ? EnteredSecret::cleaned( $field['value'] ) : '';
			if ( '' !== $typed || array_key_exists( 'remove', $field ) ) {
				$values[ $name ] = '' === $typed ? null : $typed;
			}
		}
		return $values;
	}

	/**
	 * Includes the installation, so that an old form cannot give a credential to a package that has replaced this one.
	 */
	private static function field_key( Credentials $credentials, string $name ): string {
		return md5( "{$credentials->installation}:{$name}" );
	}
}
