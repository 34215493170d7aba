<?php

declare( strict_types=1 );

namespace SeluBridge\Credentials;

use SeluBridge\Support\Failure;
use SeluBridge\Support\Options;
use SeluBridge\Support\UserMeta;
use SeluBridge\Support\Validate;
use SensitiveParameter;

/**
 * The secrets that the site, or one user, has stored for a capability. Their values are sent only to the sidecar.
 *
 * @phpstan-type Declaration array{name: string, scope: string, required: bool, description: string}
 */
final class Credentials {
	public const SITE       = 0;
	private const MAX_BYTES = 65_536;

	/** @var array<string, Declaration> By name. */
	public readonly array $declared;

	/**
	 * @param list<Declaration> $all  All that the capability declares, for the site and for users.
	 * @param int              $user Their holder: a user's id, or SITE.
	 */
	public function __construct( public readonly string $installation, array $all, private readonly int $user ) {
		$scope          = self::SITE === $user ? 'system' : 'user';
		$this->declared = array_column( array_filter( $all, static fn ( array $credential ): bool => $scope === $credential['scope'] ), null, 'name' );
	}

	/**
	 * @return string One of unset, set and unreadable.
	 */
	public function status( string $name ): string {
		$sealed = $this->sealed( $name );
		return match ( true ) {
			'' === $sealed                                        => 'unset',
			null === Vault::open( $sealed, $this->key( $name ) ) => 'unreadable',
			default                                               => 'set',
		};
	}

	/**
	 * @return list<string> The required ones that are not stored.
	 */
	public function missing(): array {
		$missing = array_filter( $this->declared, fn ( array $credential ): bool => $credential['required'] && '' === $this->sealed( $credential['name'] ) );
		return array_column( $missing, 'name' );
	}

	/**
	 * Removes all of a user's credentials on this site, including those for capabilities that no longer exist.
	 *
	 * @return int How many there were.
	 */
	public static function erase( int $user ): int {
		$prefix = self::site_prefix() . 'selu_bridge_credential_';
		$keys   = array_filter( array_map( strval( ... ), array_keys( UserMeta::fresh( $user ) ) ), static fn ( string $key ): bool => str_starts_with( $key, $prefix ) );
		return count( array_filter( $keys, static fn ( string $key ): bool => UserMeta::set( $user, $key, null ) ) );
	}

	/**
	 * @return list<array<string, mixed>> Each declaration with its status, never its value.
	 */
	public function describe(): array {
		return array_values( array_map( fn ( array $credential ): array => $credential + [ 'status' => $this->status( $credential['name'] ) ], $this->declared ) );
	}

	/**
	 * @return array<string, string>
	 * @throws Failure If one cannot be decrypted. Running without it could change what a tool does.
	 */
	public function values(): array {
		$values = [];
		foreach ( array_column( $this->declared, 'name' ) as $name ) {
			$sealed = $this->sealed( $name );
			if ( '' !== $sealed ) {
				$values[ $name ] = Vault::open( $sealed, $this->key( $name ) ) ?? throw $this->unreadable( $name );
			}
		}
		return $values;
	}

	/**
	 * @param array<array-key, mixed> $values By name. Null removes one.
	 * @throws Failure If one of them is invalid. Nothing has changed then.
	 */
	public function change( #[SensitiveParameter] array $values ): void {
		$sealed = [];
		foreach ( $values as $name => $value ) {
			if ( ! array_key_exists( $name, $this->declared ) ) {
				throw Validate::not_one_of( 'credentials', $name, array_keys( $this->declared ) );
			}
			$key            = $this->key( (string) $name );
			$sealed[ $key ] = null === $value ? null : Vault::seal( self::checked( (string) $name, $value ), $key );
		}
		Options::locked(
			function () use ( $sealed ): void {
				UserMeta::forget( $this->user );
				$this->store( $sealed );
			}
		);
	}

	/**
	 * Differs after each change to the credential, and reveals nothing of it.
	 */
	public function version( string $name ): string {
		return md5( $this->sealed( $name ) );
	}

	/**
	 * @param array<string, string|null> $sealed By key.
	 */
	private function store( array $sealed ): void {
		if ( Options::are_newer() || [] !== array_filter( array_map( $this->stored( ... ), array_keys( $sealed ) ), Vault::is_newer( ... ) ) ) {
			throw Options::too_new();
		}
		if ( self::SITE === $this->user ) {
			Options::change( Options::CREDENTIALS, static fn ( array $stored ): array => array_filter( $sealed + $stored, is_string( ... ) ) );
			return;
		}
		foreach ( $sealed as $key => $text ) {
			if ( ! UserMeta::set( $this->user, self::site_prefix() . $key, $text ) ) {
				throw new Failure( 'not_saved', __( 'The database did not take the credential.', 'selu-bridge' ), 500 );
			}
		}
	}

	/**
	 * The error never quotes the value.
	 */
	private static function checked( string $name, #[SensitiveParameter] mixed $value ): string {
		if ( is_string( $value ) && '' !== trim( $value ) && strlen( $value ) <= self::MAX_BYTES && 1 === preg_match( '/^[^\x00]*$/uD', $value ) ) {
			return $value;
		}
		/* translators: %s: A credential's name. */
		throw Failure::invalid( sprintf( __( '%s: must be text of at most 65,536 bytes that is not blank, or null to remove it.', 'selu-bridge' ), $name ) );
	}

	private function key( string $name ): string {
		return "selu_bridge_credential_{$this->installation}_" . md5( "{$this->user}:{$name}" );
	}

	private function sealed( string $name ): string {
		return $this->stored( $this->key( $name ) );
	}

	private function stored( string $key ): string {
		return (string) ( self::SITE === $this->user ? Options::get( Options::CREDENTIALS )[ $key ] ?? '' : UserMeta::of( $this->user )[ self::site_prefix() . $key ] ?? '' );
	}

	/**
	 * In a network, all sites share the table of user meta.
	 */
	private static function site_prefix(): string {
		return (string) $GLOBALS['table_prefix'];
	}

	private function unreadable( string $name ): Failure {
		if ( Vault::is_newer( $this->sealed( $name ) ) ) {
			return Options::too_new();
		}
		$message = self::SITE === $this->user
			/* translators: %s: A credential's name. */
			? __( 'The credential %s is unreadable, because the site’s encryption key or salts have changed. An administrator can restore them, or enter it again under Selu Bridge → Capabilities.', 'selu-bridge' )
			/* translators: %s: A credential's name. */
			: __( 'Your credential %s is unreadable, because the site’s encryption key or salts have changed. Enter it again on your profile page in wp-admin.', 'selu-bridge' );
		return new Failure( 'missing_credential', sprintf( $message, $name ), 409 );
	}
}
