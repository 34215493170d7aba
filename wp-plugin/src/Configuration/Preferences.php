<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Accounts\Customers;
use SeluBridge\Auth\SignIn;
use SeluBridge\Ledger\Retention;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Options;
use SeluBridge\Support\Validate;

/**
 * The site's settings that belong to no capability.
 */
final class Preferences {
	/** @var array<string, array{type: string, description: string, minimum?: int, maximum?: int, maxLength?: int}> */
	public const FIELDS = [
		'retention_days'   => [ 'type' => 'integer', 'minimum' => 1, 'maximum' => 3650, 'description' => 'For how many days the ledger keeps a call.' ],
		'approval_minutes' => [ 'type' => 'integer', 'minimum' => 1, 'maximum' => 10_080, 'description' => 'For how many minutes a call waits for approval.' ],
		'max_result_bytes' => [ 'type' => 'integer', 'minimum' => 1000, 'maximum' => 100_000_000, 'description' => 'Over MCP, a larger result is returned as a file.' ],
		'keep_payloads'    => [ 'type' => 'boolean', 'description' => 'Whether the ledger keeps arguments and answers.' ],
		'sign_in'          => [ 'type' => 'boolean', 'description' => 'Whether people can connect their own agents by signing in.' ],
		'sign_up'          => [ 'type' => 'boolean', 'description' => 'Whether a new customer gets an account when they sign in.' ],
		'sign_up_role'     => [ 'type' => 'string', 'maxLength' => 200, 'description' => 'The role of those accounts. It must have no privileges.' ],
		...AssistantSettings::FIELDS,
	];

	private const DEFAULT_NUMBERS = [ 'retention_days' => 90, 'approval_minutes' => 60, 'max_result_bytes' => 80_000 ];

	/**
	 * @throws Failure If they are in a later format. Going by the defaults could delete calls that are to be kept.
	 */
	public static function number( string $name ): int {
		if ( Options::are_newer() ) {
			throw Options::too_new();
		}
		return (int) ( Options::get( Options::PREFERENCES )[ $name ] ?? self::DEFAULT_NUMBERS[ $name ] );
	}

	/**
	 * @return array<string, int|bool|string>
	 */
	public static function all(): array {
		$names = array_keys( self::DEFAULT_NUMBERS );
		return array_combine( $names, array_map( self::number( ... ), $names ) ) + [
			'keep_payloads' => Retention::keeps_payloads(),
			'sign_in'       => SignIn::is_set( 'sign_in' ),
			'sign_up'       => SignIn::is_set( 'sign_up' ),
			'sign_up_role'  => Customers::chosen_role(),
		] + AssistantSettings::all();
	}

	/**
	 * @return array<string, int|bool|string>
	 */
	public static function defaults(): array {
		$role = Customers::default_role();
		return self::DEFAULT_NUMBERS + [ 'keep_payloads' => false, 'sign_in' => false, 'sign_up' => false, 'sign_up_role' => $role ] + AssistantSettings::DEFAULTS;
	}

	/**
	 * @param array<array-key, mixed> $values Any of FIELDS.
	 * @throws Failure If one of them is invalid. Nothing has changed then.
	 */
	public static function change( array $values ): void {
		self::store( $values );
		if ( false === ( $values['keep_payloads'] ?? null ) ) {
			Retention::drop_kept_payloads();
		}
	}

	/**
	 * Like change(), but it deletes nothing.
	 *
	 * @param array<array-key, mixed> $values
	 */
	public static function store( array $values ): void {
		self::check( $values );
		if ( true === ( $values['sign_in'] ?? null ) || '' !== ( $values['assistant_model'] ?? '' ) ) {
			self::install_tables();
		}
		Options::change( Options::PREFERENCES, static fn ( array $stored ): array => $values + $stored );
	}

	/**
	 * A value that stays as it is passes, so that the settings can always be saved as they were read.
	 *
	 * @param array<array-key, mixed> $values
	 */
	public static function check( array $values ): void {
		Validate::fields( $values, self::FIELDS );
		AssistantSettings::check( $values );
		$role = $values['sign_up_role'] ?? Customers::chosen_role();
		if ( Customers::chosen_role() !== $role && ! in_array( $role, Customers::roles(), true ) ) {
			throw Validate::not_one_of( 'sign_up_role', $role, Customers::roles() )->with_note( __( 'A new account’s role must have no privileges.', 'selu-bridge' ) );
		}
		$opens_sign_up = true === ( $values['sign_up'] ?? null ) && ! SignIn::is_set( 'sign_up' );
		if ( $opens_sign_up && is_multisite() && is_user_logged_in() && ! current_user_can( 'create_users' ) ) {
			throw new Failure( 'forbidden', __( 'This network does not let you add users. Ask its administrator to switch on accounts for new customers.', 'selu-bridge' ), 403 );
		}
		if ( true === ( $values['sign_in'] ?? null ) && ! SignIn::is_secure() && ! SignIn::is_set( 'sign_in' ) ) {
			throw Failure::invalid( SignIn::needs_https() );
		}
	}

	private static function install_tables(): void {
		SignIn::install_tables();
		if ( ! SignIn::has_tables() ) {
			throw new Failure( 'not_saved', __( 'The database did not make the tables for sign-in and chats. Its user needs the right to create tables.', 'selu-bridge' ), 500 );
		}
		Retention::schedule();
	}
}
