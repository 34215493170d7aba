<?php

declare( strict_types=1 );

namespace SeluBridge\OAuth;

use SeluBridge\Support\Failure;
use SensitiveParameter;

/**
 * The parameters of an OAuth request. Not $_GET or $_POST, which hide that one was sent twice.
 *
 * Throughout this namespace a Failure's reason is an OAuth error code. Its message is for the client's developer, and
 * OAuth allows only ASCII there, so it is not translated.
 */
final class Parameters {
	public const MAX_BYTES = 16_384;

	/** @var array<array-key, list<string>> */
	private array $values = [];

	/**
	 * @param string $encoded A query string, or the body of a form.
	 */
	public function __construct( #[SensitiveParameter] string $encoded ) {
		foreach ( explode( '&', $encoded ) as $pair ) {
			[ $name, $value ] = array_map( urldecode( ... ), explode( '=', $pair, 2 ) + [ 1 => '' ] );
			// A parameter without a value counts as left out.
			if ( '' !== $value ) {
				$this->values[ $name ][] = $value;
			}
		}
	}

	/**
	 * @throws Failure If it is too large.
	 */
	public static function body(): string {
		$body = (string) file_get_contents( 'php://input', length: self::MAX_BYTES + 1 );
		return strlen( $body ) > self::MAX_BYTES ? throw new Failure( 'invalid_request', 'The body may have at most ' . self::MAX_BYTES . ' bytes.', 413 ) : $body;
	}

	/**
	 * @return string Empty if it was not sent.
	 */
	public function optional( string $name ): string {
		$values = $this->values[ $name ] ?? [ '' ];
		return match ( true ) {
			count( $values ) > 1                         => throw Failure::invalid( "{$name} was sent more than once." ),
			1 === preg_match( '/[^ -~]/', $values[0] ) => throw Failure::invalid( "{$name} may hold only printable ASCII." ),
			default                                      => $values[0],
		};
	}

	public function required( string $name ): string {
		$value = $this->optional( $name );
		return '' === $value ? throw Failure::invalid( "{$name} is missing. Send parameters as application/x-www-form-urlencoded." ) : $value;
	}

	/**
	 * A client that names no resource means ours, since this server has no other.
	 */
	public function check_resource(): void {
		foreach ( $this->values['resource'] ?? [] as $resource ) {
			if ( ! Addresses::is_resource( $resource ) ) {
				throw new Failure( 'invalid_target', 'The only resource here is ' . Addresses::resource(), 400 );
			}
		}
	}
}
