<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Auth\AgentConnections;
use SeluBridge\Credentials\Credentials;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Ledger\Recipients;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Sidecar\DeletedUsers;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Options;

/**
 * Listens for anything that can take a right away, and carries it through to waiting calls and the sidecar. That happens
 * once, at the end of the request, and again from cron if that was not enough.
 */
final class Revocations {
	public const RETRY_EVENT    = 'selu_bridge_revocations';
	private const RETRY_SECONDS = 60;

	/** @var array<int, int> The ids of the sites on which something has changed. */
	private static array $sites = [];

	public static function after_option_change( string $name ): void {
		if ( in_array( $name, [ Options::CATALOG, Options::CHOICES, Options::CREDENTIALS, Options::PREFERENCES ], true ) ) {
			self::after_change();
		}
	}

	/**
	 * A password works on all of its user's sites.
	 */
	public static function after_password_removal( int $user ): void {
		foreach ( array_keys( get_blogs_of_user( $user ) ) as $site ) {
			self::apply_later( (int) $site );
		}
		self::after_change();
	}

	/**
	 * Removes what the user had on the current site. Their rows stay in the ledger, as nobody's.
	 */
	public static function after_user_removal( int $user ): void {
		Failure::caught( static fn (): int => AgentConnections::erase( $user ) );
		if ( self::is_in_use() ) {
			Credentials::erase( $user );
			Recipients::forget( $user );
			Failure::caught( static fn () => DeletedUsers::add( $user ) );
			Failure::caught( static fn () => Ledger::anonymize( $user ) );
			self::after_change();
		}
	}

	public static function after_change(): void {
		self::apply_later( get_current_blog_id() );
	}

	public static function apply_all(): void {
		while ( [] !== self::$sites ) {
			$site = array_pop( self::$sites );
			if ( get_current_blog_id() === $site ) {
				self::apply();
			} elseif ( null !== get_site( $site ) ) {
				switch_to_blog( $site );
				self::apply();
				restore_current_blog();
			}
		}
	}

	public static function apply(): void {
		Options::refresh();
		if ( ! self::is_in_use() ) {
			return;
		}
		try {
			Cancellation::cancel_refused();
			// In this order, because a hook may need what the sidecar keeps for the user.
			$must_retry = PersonalData::erase_listed();
			$must_retry = ! DeletedUsers::remove_listed() || $must_retry;
		} catch ( Failure $failure ) {
			$must_retry = $failure->status >= 500 && Connection::current()->is_set();
		}
		if ( $must_retry ) {
			wp_schedule_single_event( time() + self::RETRY_SECONDS, self::RETRY_EVENT );
		}
	}

	public static function on_deactivation(): void {
		wp_clear_scheduled_hook( self::RETRY_EVENT );
		if ( self::is_in_use() ) {
			Failure::caught( Cancellation::cancel_all( ... ) );
		}
	}

	private static function apply_later( int $site ): void {
		self::$sites[ $site ] = $site;
		// Before WordPress flushes the response, so that a change has taken effect when it is acknowledged.
		add_action( 'shutdown', [ self::class, 'apply_all' ], 0 );
	}

	/**
	 * A site that has never synced has no ledger, and nothing in a sidecar.
	 */
	private static function is_in_use(): bool {
		return [] !== Options::get( Options::CATALOG );
	}
}
