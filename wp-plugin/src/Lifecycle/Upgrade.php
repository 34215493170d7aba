<?php

declare( strict_types=1 );

namespace SeluBridge\Lifecycle;

use SeluBridge\Auth\SignIn;
use SeluBridge\Ledger\Table;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Lock;
use SeluBridge\Support\Options;

use const SeluBridge\VERSION;

/**
 * Migrates data that an earlier release stored. WordPress runs none of our hooks when it updates the plugin, so each
 * site does this before it first uses its data.
 */
final class Upgrade {

	public static function run(): void {
		if ( self::is_due() ) {
			Failure::caught( static fn (): mixed => Lock::hold( 'upgrade', self::migrate( ... ) ) );
		}
	}

	private static function is_due(): bool {
		$site = Options::get( Options::SITE );
		return [] !== $site && version_compare( (string) ( $site['version'] ?? '0' ), VERSION, '<' );
	}

	private static function migrate(): void {
		Options::refresh();
		if ( self::is_due() ) {
			Table::install();
			if ( SignIn::has_tables() ) {
				SignIn::install_tables();
			}
			Options::change( Options::SITE, static fn ( array $site ): array => [ 'version' => VERSION ] + $site );
		}
	}
}
