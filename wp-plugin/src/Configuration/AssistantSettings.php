<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Sidecar\Connection;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Options;
use SeluBridge\Support\PastedText;
use SeluBridge\Support\Urls;
use WP_User;

/**
 * The assistant's part of the site's settings. Preferences stores them.
 */
final class AssistantSettings {
	public const FIELDS = [
		'assistant'                => [ 'type' => 'boolean', 'description' => 'Whether the assistant is live. Administrators can try it while it is not.' ],
		'assistant_provider'       => [ 'type' => 'string', 'maxLength' => 100, 'description' => 'The id of a provider of WordPress’s AI client. If it is empty, the model is at assistant_base_url.' ],
		'assistant_model'          => [ 'type' => 'string', 'maxLength' => 200, 'description' => 'The model’s name.' ],
		'assistant_base_url'       => [ 'type' => 'string', 'maxLength' => 500, 'description' => 'The address of an OpenAI-compatible endpoint.' ],
		'assistant_instructions'   => [ 'type' => 'string', 'maxLength' => 2000, 'description' => 'The owner’s own lines for the model.' ],
		'assistant_contact'        => [ 'type' => 'string', 'maxLength' => 500, 'description' => 'How to reach the shop. Visitors read it at a limit or in an outage.' ],
		'assistant_message_length' => [ 'type' => 'integer', 'minimum' => 50, 'maximum' => 4000, 'description' => 'The most characters in a message.' ],
		'assistant_steps'          => [ 'type' => 'integer', 'minimum' => 2, 'maximum' => 20, 'description' => 'The most requests to the model for one message.' ],
		'assistant_visitor_turns'  => [ 'type' => 'integer', 'minimum' => 1, 'maximum' => 100_000, 'description' => 'The most messages a day from one person.' ],
		'assistant_address_turns'  => [ 'type' => 'integer', 'minimum' => 1, 'maximum' => 100_000, 'description' => 'The most messages a day from one IP address.' ],
		'assistant_parallel_turns' => [ 'type' => 'integer', 'minimum' => 1, 'maximum' => 50, 'description' => 'How many PHP workers may wait for the model at once.' ],
		'assistant_daily_tokens'   => [ 'type' => 'integer', 'minimum' => 1000, 'maximum' => 1_000_000_000, 'description' => 'The site’s budget of tokens for each day.' ],
		'assistant_wait_seconds'   => [ 'type' => 'integer', 'minimum' => 1, 'maximum' => 900, 'description' => 'For how many seconds a request waits for the model.' ],
		'assistant_keep_hours'     => [ 'type' => 'integer', 'minimum' => 1, 'maximum' => 720, 'description' => 'For how many hours a conversation is kept after its last message.' ],
	];

	public const DEFAULTS = [
		'assistant'                => false,
		'assistant_provider'       => '',
		'assistant_model'          => '',
		'assistant_base_url'       => '',
		'assistant_instructions'   => '',
		'assistant_contact'        => '',
		'assistant_message_length' => 1000,
		'assistant_steps'          => 6,
		'assistant_visitor_turns'  => 40,
		'assistant_address_turns'  => 120,
		'assistant_parallel_turns' => 2,
		'assistant_daily_tokens'   => 1_000_000,
		'assistant_wait_seconds'   => 300,
		'assistant_keep_hours'     => 24,
	];

	/**
	 * @return array<string, int|bool|string>
	 */
	public static function all(): array {
		/** @var array<string, int|bool|string> */
		return array_replace( self::DEFAULTS, array_intersect_key( Options::get( Options::PREFERENCES ), self::DEFAULTS ) );
	}

	public static function is_live(): bool {
		return true === self::all()['assistant'];
	}

	public static function is_on_for( WP_User $user ): bool {
		return self::is_live() || $user->has_cap( 'manage_options' );
	}

	/**
	 * @param string $name Without `assistant_`.
	 */
	public static function text( string $name ): string {
		return PastedText::trim( (string) self::all()[ "assistant_{$name}" ] );
	}

	/**
	 * @param string $name Without `assistant_`.
	 * @return positive-int
	 */
	public static function number( string $name ): int {
		return max( 1, (int) self::all()[ "assistant_{$name}" ] );
	}

	/**
	 * The address that requests go to. People also paste this one in place of the base address.
	 */
	public static function completions_url(): string {
		return (string) preg_replace( '~(/+chat/completions)?/*$~D', '/chat/completions', self::text( 'base_url' ), 1 );
	}

	/**
	 * @param array<array-key, mixed> $values Settings that fit their schemas.
	 */
	public static function check( array $values ): void {
		$url = PastedText::trim( (string) ( $values['assistant_base_url'] ?? '' ) );
		if ( in_array( $url, [ '', self::text( 'base_url' ) ], true ) ) {
			return;
		}
		if ( ! Urls::is_base_url( $url ) ) {
			throw Failure::invalid( __( 'Enter the model’s address with http:// or https://, such as http://127.0.0.1:11434/v1. It cannot have a password or a query.', 'selu-bridge' ) );
		}
		// The address may be a private one, which the sites of a network must not reach on their own.
		if ( is_user_logged_in() && ! Connection::may_change() ) {
			throw new Failure( 'forbidden', __( 'Only the network’s administrator can change the model’s address.', 'selu-bridge' ), 403 );
		}
	}
}
