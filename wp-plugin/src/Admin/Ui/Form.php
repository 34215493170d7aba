<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Ui;

use SeluBridge\Support\Failure;
use SeluBridge\Support\Options;

/**
 * A submitted form whose nonce has been checked. Its fields are not sanitized, which would silently alter tokens and
 * settings, so each task validates its own.
 */
final class Form {

	/** The field that has the digests of a form's Snapshot. */
	public const SHOWN = 'shown';

	private const TASK        = 'selu_bridge_task';
	private const MAX_CHANGES = 20;

	/** Why it was refused, if it is shown again. */
	public ?Failure $refusal = null;

	/**
	 * @param array<array-key, mixed> $fields
	 */
	private function __construct( public readonly string $task, public readonly array $fields ) {
	}

	/**
	 * Prints the opening tag of a form that goes to the current screen.
	 *
	 * @param array<string, string> $hidden
	 * @param array<string, string> $attributes
	 * @param Snapshot|null         $shown      What the form is based on, for check() and commit().
	 */
	public static function open( string $task, array $hidden = [], array $attributes = [], ?Snapshot $shown = null ): void {
		echo '<form';
		Fields::attributes( $attributes + [ 'method' => 'post' ] );
		echo '>';
		self::fields( $task, ( null === $shown ? [] : [ self::SHOWN => $shown->digests() ] ) + $hidden );
	}

	public static function close( string $button, string $classes = 'button button-primary' ): void {
		Fields::submit( $button, $classes );
		echo '</form>';
	}

	public static function close_with_cancel( string $button, string $cancel_url ): void {
		printf( '<p><button class="button button-primary">%s</button> <a class="button" href="%s">%s</a></p></form>', esc_html( $button ), esc_url( $cancel_url ), esc_html__( 'Cancel', 'selu-bridge' ) );
	}

	/**
	 * @param array<string, string> $hidden
	 */
	public static function fields( string $task, array $hidden = [] ): void {
		foreach ( [ self::TASK => $task, '_wpnonce' => wp_create_nonce( "selu-bridge-{$task}" ) ] + $hidden as $name => $value ) {
			Fields::hidden( $name, $value );
		}
	}

	/**
	 * @throws Failure If PHP has dropped the form for its size.
	 * @mago-ignore lint:nonce-verification The task names the nonce.
	 */
	public static function received(): ?self {
		$limit = wp_convert_hr_to_bytes( (string) ini_get( 'post_max_size' ) );
		if ( $limit > 0 && absint( $_SERVER['CONTENT_LENGTH'] ?? 0 ) > $limit ) {
			throw Failure::upload_too_large();
		}
		$task = is_string( $_POST[ self::TASK ] ?? null ) ? sanitize_key( $_POST[ self::TASK ] ) : '';
		if ( '' === $task ) {
			return null;
		}
		check_admin_referer( "selu-bridge-{$task}" );
		return new self( $task, wp_unslash( $_POST ) );
	}

	/**
	 * A form with these values, such as its initial ones.
	 *
	 * @param array<array-key, mixed> $fields
	 */
	public static function filled( array $fields = [] ): self {
		return new self( '', $fields );
	}

	/**
	 * A form that does not say what it was based on has no conflict.
	 *
	 * @throws Failure If that has changed since the page was shown. It says how.
	 */
	public function check( Snapshot $now ): void {
		$changes = $this->has( self::SHOWN ) ? $now->changes_since( $this->text( self::SHOWN ) ) : [];
		if ( [] !== $changes ) {
			$lines = [
				__( 'Something changed while this page was open, so nothing was saved.', 'selu-bridge' ),
				...array_map( static fn ( string $change ): string => "• {$change}", array_slice( $changes, 0, self::MAX_CHANGES ) ),
				...( count( $changes ) > self::MAX_CHANGES ? [ '• …' ] : [] ),
				__( 'The page now shows that, with your own edits. Look at it again before you go on.', 'selu-bridge' ),
			];
			throw new Failure( 'conflict', implode( "\n", $lines ), 409 );
		}
	}

	/**
	 * Checks and saves in one step, during which nobody else can save. Both callables must read the stored state anew.
	 *
	 * @template T
	 * @param callable(): Snapshot $now
	 * @param callable(): T        $save
	 * @return T
	 */
	public function commit( callable $now, callable $save ): mixed {
		return Options::locked(
			function () use ( $now, $save ): mixed {
				$this->check( $now() );
				return $save();
			}
		);
	}

	public function has( string $name ): bool {
		return array_key_exists( $name, $this->fields );
	}

	public function text( string $name ): string {
		return is_string( $this->fields[ $name ] ?? null ) ? str_replace( "\r\n", "\n", $this->fields[ $name ] ) : '';
	}

	/**
	 * @return array<array-key, string>
	 */
	public function texts( string $name ): array {
		return array_filter( (array) ( $this->fields[ $name ] ?? [] ), is_string( ... ) );
	}

	/**
	 * @return list<array{path: string, name: string, type: string}> Empty if none was chosen.
	 * @mago-ignore lint:nonce-verification received() has checked it.
	 */
	public function files( string $name ): array {
		/** @var array{error?: int|list<int>, tmp_name: string|list<string>, name: string|list<string>, type: string|list<string>} $field */
		$field = $_FILES[ $name ] ?? [];
		$files = [];
		foreach ( (array) ( $field['error'] ?? [] ) as $index => $error ) {
			[ $path, $filename, $type ] = [ ( (array) $field['tmp_name'] )[ $index ], ( (array) $field['name'] )[ $index ], ( (array) $field['type'] )[ $index ] ];
			if ( UPLOAD_ERR_OK === $error && is_uploaded_file( $path ) ) {
				$files[] = [ 'path' => $path, 'name' => $filename, 'type' => $type ];
			} elseif ( UPLOAD_ERR_NO_FILE !== $error ) {
				throw UPLOAD_ERR_INI_SIZE === $error ? Failure::upload_too_large() : Failure::invalid( __( 'The file did not arrive whole. Try again.', 'selu-bridge' ) );
			}
		}
		return $files;
	}

	/**
	 * A field as an integer, or null if it is blank. Other text is returned as it is, and validation refuses it.
	 */
	public function number( string $name ): int|string|null {
		$text = trim( $this->text( $name ) );
		return match ( true ) {
			'' === $text                              => null,
			1 === preg_match( '/^\d{1,15}$/D', $text ) => (int) $text,
			default                                   => $text,
		};
	}

	public function incomplete(): Failure {
		return Failure::invalid( __( 'The form was incomplete. Reload the page and try again.', 'selu-bridge' ) );
	}
}
