<?php

declare( strict_types=1 );

namespace SeluBridge\Json;

use JsonSerializable;
use Override;
use Stringable;

/**
 * JSON that stays text: a number that no int or float holds, or a value too large for PHP's memory.
 */
final class Literal implements JsonSerializable, Stringable {
	/** @var array<string, string>|null During encoding, each literal's text by its placeholder. */
	private static ?array $texts = null;

	public function __construct( public readonly string $text ) {
	}

	/**
	 * Runs an encoder. PHP's cannot embed finished JSON, so literals become placeholders that are replaced afterwards.
	 *
	 * @param callable(): string $write
	 */
	public static function written_by( callable $write ): string {
		$outer       = self::$texts;
		self::$texts = [];
		try {
			$json = $write();
			return strtr( $json, self::$texts );
		} finally {
			self::$texts = $outer;
		}
	}

	/**
	 * Outside written_by(), a fraction is rounded to a float, and anything else becomes a string.
	 */
	#[Override]
	public function jsonSerialize(): string|float {
		if ( null === self::$texts ) {
			$is_fraction = is_numeric( $this->text ) && false !== strpbrk( $this->text, '.eE' );
			return $is_fraction && is_finite( (float) $this->text ) ? (float) $this->text : $this->text;
		}
		$placeholder                       = Reader::mark() . count( self::$texts );
		self::$texts[ "\"{$placeholder}\"" ] = $this->text;
		return $placeholder;
	}

	#[Override]
	public function __toString(): string {
		return $this->text;
	}
}
