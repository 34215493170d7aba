<?php

declare( strict_types=1 );

namespace SeluBridge\Cli;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Options;
use SeluBridge\Support\PastedText;
use SeluBridge\Support\Validate;
use WP_User;

/**
 * What a command was given: its arguments, its options and standard input.
 *
 * @mago-ignore lint:use-wp-functions WP_Filesystem may ask for an FTP login, and reads no stream.
 */
final class Input {
	private const MAX_BYTES = 8 * MB_IN_BYTES;

	/** @var list<string> */
	public readonly array $arguments;

	/**
	 * @param array<array-key, mixed> $arguments
	 * @param array<array-key, mixed> $options
	 */
	public function __construct( array $arguments, private readonly array $options ) {
		$this->arguments = array_values( array_map( static fn ( mixed $argument ): string => self::checked( (string) $argument ), $arguments ) );
	}

	public function text( string $option ): ?string {
		return is_string( $this->options[ $option ] ?? null ) ? self::checked( $this->options[ $option ] ) : null;
	}

	/**
	 * @return list<string>|null The values between the option's commas.
	 */
	public function list( string $option ): ?array {
		$text = $this->text( $option );
		return null === $text ? null : array_values( array_diff( array_map( PastedText::trim( ... ), explode( ',', $text ) ), [ '' ] ) );
	}

	/**
	 * @return bool|null Null if neither the flag nor its --no- form was given.
	 */
	public function flag( string $option ): ?bool {
		$given = $this->options[ $option ] ?? null;
		return null === $given ? null : filter_var( $given, FILTER_VALIDATE_BOOL, FILTER_NULL_ON_FAILURE ) ?? throw Validate::not_one_of( "--{$option}", $given, [ 'true', 'false' ] );
	}

	/**
	 * The capability that the first argument names.
	 */
	public function capability(): Capability {
		return Catalog::current()->capability( $this->arguments[0] );
	}

	/**
	 * @return list<Capability> The one that the first argument names, or else all.
	 */
	public function capabilities(): array {
		return [] === $this->arguments ? array_values( Catalog::current()->capabilities ) : [ $this->capability() ];
	}

	/**
	 * @param string $who Whom --user must name.
	 */
	public function user( string $who ): WP_User {
		return is_user_logged_in() ? wp_get_current_user() : throw Failure::invalid( "Name {$who} with --user=<login>." );
	}

	public function asks_for_format(): bool {
		return null !== ( $this->text( 'format' ) ?? $this->text( 'field' ) ?? $this->text( 'fields' ) );
	}

	public function output(): Output {
		return new Output( $this );
	}

	/**
	 * Returns only if the answer is yes. WP_CLI::confirm() would let a script that gave no answer go on as after a success.
	 */
	public function confirm( string $question ): void {
		if ( true === $this->flag( 'yes' ) ) {
			return;
		}
		$shown = self::decisions();
		fwrite( STDOUT, Terminal::one_line( $question ) . ' [y/n] ' );
		if ( ! in_array( strtolower( trim( (string) fgets( STDIN, 100 ) ) ), [ 'y', 'yes' ], true ) ) {
			throw Failure::invalid( 'Not confirmed, so nothing has changed. Answer y, or add --yes.' );
		}
		Options::refresh();
		if ( self::decisions() !== $shown ) {
			throw Failure::invalid( 'The site’s configuration changed while the question was open, so nothing was done. Run the command again.' );
		}
	}

	/**
	 * The text of a file, or of standard input for "-", without a byte order mark.
	 */
	public static function read( string $file ): string {
		if ( '-' === $file && stream_isatty( STDIN ) ) {
			fwrite( STDERR, "Paste it, and then press Enter and Ctrl-D.\n" );
		}
		$source = match ( true ) {
			in_array( $file, [ '-', '/dev/stdin' ], true ) => 'php://stdin',
			// A shell's <(…), which PHP cannot open by its path.
			1 === preg_match( '~^/(dev|proc/self)/fd/\d+$~D', $file ) && file_exists( $file ) => 'php://fd/' . basename( $file ),
			default                                        => self::file( $file ),
		};
		$text = (string) file_get_contents( $source, length: self::MAX_BYTES + 1 );
		return strlen( $text ) > self::MAX_BYTES
			? throw Failure::invalid( sprintf( 'The input is over the limit of %s.', (string) size_format( self::MAX_BYTES ) ) )
			: (string) preg_replace( '/^\xEF\xBB\xBF/', '', $text );
	}

	/**
	 * The path of a file that can be read.
	 */
	public static function file( string $path ): string {
		return ! wp_is_stream( $path ) && is_file( $path ) && is_readable( $path ) ? $path : throw Failure::invalid( "There is no file “{$path}” that this user can read." );
	}

	/**
	 * A number or a boolean, if the text is one. Other text stays as it is, for the check that follows to refuse.
	 */
	public static function scalar( string $text ): mixed {
		$value = json_decode( $text );
		return is_int( $value ) || is_bool( $value ) ? $value : $text;
	}

	private static function checked( string $text ): string {
		return wp_is_valid_utf8( $text ) ? PastedText::trim( $text ) : throw Failure::invalid( "“{$text}” is not UTF-8." );
	}

	/**
	 * What a question may have been based on.
	 *
	 * @return list<array<array-key, mixed>>
	 */
	private static function decisions(): array {
		return [ [ 'synced_at' => 0 ] + Options::get( Options::CATALOG ), ...array_map( Options::get( ... ), [ Options::CHOICES, Options::CONNECTION, Options::PREFERENCES, Options::SITE ] ) ];
	}
}
