<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

/**
 * Matches WordPress's locales to those of a capability, which are written like de-ch.
 */
final class Locales {
	/**
	 * The entry that fits best: de_DE_formal tries de-de-formal, de-de and de.
	 *
	 * @template T
	 * @param array<array-key, T> $by_locale
	 * @return T|null
	 */
	public static function choose( array $by_locale, string $locale ): mixed {
		for ( $parts = explode( '-', strtolower( strtr( $locale, '_', '-' ) ) ); [] !== $parts; array_pop( $parts ) ) {
			if ( array_key_exists( implode( '-', $parts ), $by_locale ) ) {
				return $by_locale[ implode( '-', $parts ) ];
			}
		}
		return null;
	}
}
