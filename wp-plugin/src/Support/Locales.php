<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

/**
 * Matches WordPress's locales to those of a capability, which are written like de-ch, and switches to the site's.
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

	/**
	 * For mail to the site's own people. A request in wp-admin or admin-ajax.php has its user's language.
	 *
	 * @param callable(): mixed $work
	 */
	public static function in_site_language( callable $work ): void {
		$is_switched = switch_to_locale( get_locale() );
		$work();
		if ( $is_switched ) {
			restore_previous_locale();
		}
	}
}
