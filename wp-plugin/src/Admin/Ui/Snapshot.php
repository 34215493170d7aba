<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Ui;

/**
 * The stored facts that a form is based on. The form carries their digests, so Form::check() can tell which have
 * changed when it comes back. A fact that was there and is now left out counts as no change.
 */
final class Snapshot {
	private const DIGEST_LENGTH = 16;

	/** @var array<array-key, string> Each fact in words, by its digest. */
	private array $facts = [];
	/** @var array<string, string|list<string>> */
	private array $fields = [];

	/**
	 * @param string $sentence Tells someone who saw another value how it is now.
	 */
	public function fact( string $key, mixed $value, string $sentence ): self {
		$this->facts[ self::digest( $key, $value ) ] = $sentence;
		return $this;
	}

	/**
	 * Adds a fact that is also the initial value of a field.
	 *
	 * @param string|list<string> $value
	 * @param string|null         $in_words The value as the page shows it, if that differs.
	 */
	public function field( string $name, string|array $value, string $label, ?string $in_words = null ): self {
		$this->fields[ $name ] = $value;
		$text                  = $in_words ?? implode( ', ', (array) $value );
		$sentence              = '' === $text
			/* translators: %s: A field's label. */
			? sprintf( __( '“%s” is now empty.', 'selu-bridge' ), $label )
			/* translators: 1: A field's label, 2: Its value. */
			: sprintf( __( '“%1$s” is now: %2$s', 'selu-bridge' ), $label, $text );
		return $this->fact( $name, self::as_sent( $value ), $sentence );
	}

	public function digests(): string {
		return implode( '', array_keys( $this->facts ) );
	}

	/**
	 * @return list<string> The facts that are not among the digests, in words.
	 */
	public function changes_since( string $digests ): array {
		return array_values( array_unique( array_diff_key( $this->facts, self::split( $digests ) ) ) );
	}

	/**
	 * The values to show. A form that comes back keeps the fields that its sender edited, and the others show what is
	 * stored now. So sending it again undoes nobody else's change.
	 */
	public function form( ?Form $sent ): Form {
		if ( null === $sent ) {
			return Form::filled( $this->fields );
		}
		$shown  = self::split( $sent->text( Form::SHOWN ) );
		$fields = $this->fields;
		foreach ( $fields as $name => $stored ) {
			$typed = match ( true ) {
				// A browser leaves out a group of boxes if none is ticked.
				is_array( $stored ) => array_values( $sent->texts( $name ) ),
				$sent->has( $name ) => $sent->text( $name ),
				default             => $stored,
			};
			if ( ! array_key_exists( self::digest( $name, self::as_sent( $typed ) ), $shown ) ) {
				$fields[ $name ] = $typed;
			}
		}
		return Form::filled( $fields );
	}

	/**
	 * Leaves out what a browser does not keep: the order of boxes, the kind of line break, and one at the start.
	 *
	 * @param string|list<string> $value
	 * @return list<string>
	 */
	private static function as_sent( string|array $value ): array {
		$texts = array_map( static fn ( string $text ): string => ltrim( str_replace( [ "\r\n", "\r" ], "\n", $text ), "\n" ), (array) $value );
		sort( $texts, SORT_STRING );
		return $texts;
	}

	private static function digest( string $key, mixed $value ): string {
		return substr( hash( 'sha256', serialize( [ $key, $value ] ) ), 0, self::DIGEST_LENGTH );
	}

	/**
	 * @return array<array-key, int>
	 */
	private static function split( string $digests ): array {
		return array_flip( str_split( $digests, self::DIGEST_LENGTH ) );
	}
}
