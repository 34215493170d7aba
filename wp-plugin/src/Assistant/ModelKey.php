<?php

declare( strict_types=1 );

namespace SeluBridge\Assistant;

use SeluBridge\Configuration\AssistantSettings;
use SeluBridge\Credentials\Vault;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Options;
use SeluBridge\Support\PastedText;
use SensitiveParameter;

/**
 * The key for the OpenAI-compatible endpoint. It is encrypted for one address, so a new address never receives it.
 */
final class ModelKey {
	public static function get(): ?string {
		$sealed = Options::get( Options::MODEL_KEY )['key'] ?? null;
		return is_string( $sealed ) ? Vault::open( $sealed, self::purpose() ) : null;
	}

	/**
	 * @throws Failure If it could not go into a header, or no address is set.
	 */
	public static function set( #[SensitiveParameter] string $pasted ): void {
		$key = PastedText::trim( $pasted );
		if ( 1 !== preg_match( '/^[\x21-\x7e]{1,4000}$/D', $key ) ) {
			throw Failure::invalid( __( 'The key must be one line without spaces, as the model’s provider shows it.', 'selu-bridge' ) );
		}
		if ( '' === AssistantSettings::text( 'base_url' ) ) {
			throw Failure::invalid( __( 'A key belongs to one address. Set the model’s address first.', 'selu-bridge' ) );
		}
		Options::change( Options::MODEL_KEY, static fn (): array => [ 'key' => Vault::seal( $key, self::purpose() ) ] );
	}

	public static function delete(): void {
		Options::change( Options::MODEL_KEY, static fn (): array => [] );
	}

	private static function purpose(): string {
		return 'model key for ' . AssistantSettings::completions_url();
	}
}
