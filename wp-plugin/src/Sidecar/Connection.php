<?php

declare( strict_types=1 );

namespace SeluBridge\Sidecar;

use SeluBridge\Support\Failure;
use SeluBridge\Support\Options;
use SeluBridge\Support\PastedText;
use SeluBridge\Support\Urls;
use SensitiveParameter;

/**
 * Where the sidecar is, and its token. Constants in wp-config.php win over the settings screen.
 */
final class Connection {
	public const URL_CONSTANT   = 'SELU_BRIDGE_URL';
	public const TOKEN_CONSTANT = 'SELU_BRIDGE_TOKEN';
	public const PIN_CONSTANT   = 'SELU_BRIDGE_TLS_PIN';

	public readonly string $url;
	public readonly string $token;

	/** The digest of the sidecar's TLS key. Empty if its certificate is from a certificate authority. */
	public readonly string $pin;

	private function __construct( string $url, #[SensitiveParameter] string $token, string $pin ) {
		$this->pin   = PastedText::trim( defined( self::PIN_CONSTANT ) ? (string) constant( self::PIN_CONSTANT ) : $pin );
		$this->url   = untrailingslashit( PastedText::trim( defined( self::URL_CONSTANT ) ? (string) constant( self::URL_CONSTANT ) : $url ) );
		$this->token = PastedText::trim( defined( self::TOKEN_CONSTANT ) ? (string) constant( self::TOKEN_CONSTANT ) : $token );
	}

	/**
	 * Whether the current user may change the connection and the site's id.
	 */
	public static function may_change(): bool {
		return current_user_can( is_multisite() ? 'manage_network_options' : 'manage_options' );
	}

	/**
	 * Whether wp-config.php leaves nothing to enter.
	 */
	public static function is_fixed(): bool {
		return defined( self::URL_CONSTANT ) && defined( self::TOKEN_CONSTANT );
	}

	public static function current(): self {
		$stored = Options::get( Options::CONNECTION );
		return new self( (string) ( $stored['url'] ?? '' ), (string) ( $stored['token'] ?? '' ), (string) ( $stored['pin'] ?? '' ) );
	}

	/**
	 * A connection from a form's fields. An empty token keeps the stored one, unless the address is new: a new address
	 * must not receive the old token.
	 */
	public static function entered( string $url, #[SensitiveParameter] string $token, ?string $pin = null ): self {
		$current = self::current();
		$entered = new self( $url, $token, $pin ?? ( untrailingslashit( PastedText::trim( $url ) ) === $current->url ? $current->pin : '' ) );
		if ( '' === $entered->token && $entered->url === $current->url ) {
			$entered = $current;
		}
		if ( ! Urls::is_base_url( $entered->url ) ) {
			throw Failure::invalid( __( 'Enter the sidecar’s address with http:// or https://, such as http://127.0.0.1:8790.', 'selu-bridge' ) );
		}
		if ( 1 !== preg_match( '/^[\x20-\x7e]+$/', $entered->token ) ) {
			throw Failure::invalid( __( 'Enter the sidecar’s token, on one line. It is in the file “token” in the sidecar’s state folder.', 'selu-bridge' ) );
		}
		return $entered;
	}

	/**
	 * @param string $pairing What `selu-bridge pair` printed.
	 */
	public static function paired( #[SensitiveParameter] string $pairing ): self {
		$given = Pairing::read( $pairing );
		return self::entered( $given->url, $given->token, $given->pin );
	}

	public function is_set(): bool {
		return '' !== $this->url && '' !== $this->token;
	}

	public function is_loopback(): bool {
		return Urls::is_loopback( $this->url );
	}

	public function save(): void {
		// A token from wp-config.php is kept out of the database.
		$stored = [
			'url'   => $this->url,
			'pin'   => $this->pin,
			'token' => defined( self::TOKEN_CONSTANT ) ? '' : $this->token,
		];
		Options::change( Options::CONNECTION, static fn (): array => $stored );
	}
}
