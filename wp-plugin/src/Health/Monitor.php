<?php

declare( strict_types=1 );

namespace SeluBridge\Health;

use SeluBridge\Configuration\Versions;
use SeluBridge\Lifecycle\Schedule;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Sidecar\FirstFailures;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Lock;
use SeluBridge\Support\Options;
use SeluBridge\Support\Readable;
use SeluBridge\Support\Sql;

/**
 * Checks the sidecar, and tells the owner when an outage begins and ends. Cron, failing calls and every screen that
 * shows the sidecar's health run the same check.
 */
final class Monitor {
	/** Leaves room for a system cron that runs every quarter of an hour. */
	private const LATE_SECONDS = 20 * 60;

	private static bool $is_asking = false;

	/**
	 * The cron event. On a quiet site its next run can be hours away, so it waits to see whether a new failure lasts.
	 */
	public static function run(): void {
		if ( ! FirstFailures::is_watched( Connection::current() ) ) {
			return;
		}
		$state = self::check();
		if ( null !== $state->fault && null === self::announced_since() ) {
			$seconds = min( FirstFailures::GRACE_SECONDS, max( 0, self::since( $state->fault ) + FirstFailures::GRACE_SECONDS - time() ) );
			// The sites of a network share their PHP workers, so only one waits. The others decide at their next check.
			Lock::try_one_of( 'outage', 1, static fn ( ?string $lock ): int => sleep( null === $lock ? 0 : $seconds ) );
			Options::refresh();
			$state = self::check();
		}
		Outbox::send();
		if ( null !== $state->status ) {
			Failure::caught( static fn (): mixed => Lock::hold( 'updates', self::look_for_updates( ... ), 0 ) );
		}
	}

	/**
	 * Asks the sidecar once. A mail that is due goes out after the response.
	 *
	 * @return non-empty-list<Finding> About the sidecar, and then about its backups.
	 */
	public static function findings(): array {
		$state   = self::check();
		$finding = $state->finding;
		if ( FirstFailures::is_watched( Connection::current() ) ) {
			self::at_shutdown( Outbox::send( ... ) );
			$finding = null === $state->fault ? $finding : $finding->since( self::since( $state->fault ) );
		}
		return [ $finding, ...array_filter( [ null === $state->status ? null : Backups::finding( $state->status ) ] ) ];
	}

	/**
	 * For a request that has seen a sign of an outage, or of its end. Of many such requests, one checks.
	 */
	public static function check_later(): void {
		if ( ! self::$is_asking ) {
			self::at_shutdown( static fn (): mixed => Failure::caught( static fn (): mixed => Lock::hold( 'check', self::check_and_mail( ... ), 0 ) ) );
		}
	}

	/**
	 * When the outage began that the owner has been told of, if it goes on.
	 */
	public static function announced_since(): ?int {
		return FirstFailures::since( 'outage' );
	}

	public static function cron(): Finding {
		$due    = wp_next_scheduled( Schedule::CHECK );
		$advice = __( 'WP-Cron runs only when someone visits the site. Without it, you get a mail only once calls keep failing or an administrator opens the Overview. Have the server request wp-cron.php every minute.', 'selu-bridge' );
		return false === $due || time() - $due > self::LATE_SECONDS
			? Finding::recommended( __( 'WP-Cron is not running the check of the sidecar', 'selu-bridge' ), $advice )
			: Finding::good( __( 'A check of the sidecar is scheduled for every minute', 'selu-bridge' ), $advice );
	}

	private static function look_for_updates(): void {
		Options::refresh();
		Versions::look_for_updates();
	}

	private static function check_and_mail(): void {
		Options::refresh();
		self::check();
		Outbox::send();
	}

	private static function check(): SidecarState {
		self::$is_asking = true;
		$state           = SidecarState::ask();
		self::$is_asking = false;
		if ( Sql::is_reachable() && FirstFailures::is_watched( Connection::current() ) ) {
			$record = static fn ( array $health ): array => self::record( null === $state->status ? $health : Backups::record( $health, $state->status ), $state );
			Failure::caught( static fn () => Options::change( Options::HEALTH, $record ) );
		}
		return $state;
	}

	/**
	 * Runs under the options' lock, so only one worker sees an outage begin or end.
	 *
	 * @param array<array-key, mixed> $health What is stored.
	 * @return array<array-key, mixed> What is to be stored.
	 */
	private static function record( array $health, SidecarState $state ): array {
		$announced = self::announced_since();
		if ( null === $state->fault ) {
			$health = array_diff_key( $health, [ FirstFailures::UNREACHABLE => true, FirstFailures::FAULTY => true, 'outage' => true ] );
			/* translators: 1: A date and time, 2: A later one. */
			$text = __( 'The sidecar was down from %1$s, and was found working on %2$s.', 'selu-bridge' );
			return null === $announced
				? $health
				: Outbox::add( $health, Finding::good( __( 'The sidecar works again', 'selu-bridge' ), sprintf( $text, Readable::time( $announced ), Readable::time( time() ) ) ) );
		}
		$since   = self::since( $state->fault );
		$health += [ $state->fault => $since ];
		return null === $announced && time() - $since >= FirstFailures::GRACE_SECONDS
			? Outbox::add( $health + [ 'outage' => $since ], $state->finding->since( $since ) )
			: $health;
	}

	private static function since( string $fault ): int {
		return self::announced_since() ?? FirstFailures::since( $fault ) ?? time();
	}

	/**
	 * Where PHP can, it sends the response first, so that nobody waits for a slow mailer.
	 *
	 * @param callable(): mixed $work
	 */
	private static function at_shutdown( callable $work ): void {
		$site = get_current_blog_id();
		$run  = static function () use ( $work, $site ): void {
			if ( function_exists( 'fastcgi_finish_request' ) ) {
				ignore_user_abort( true );
				fastcgi_finish_request();
			}
			if ( get_current_blog_id() === $site && Sql::is_reachable() ) {
				$work();
			}
		};
		add_action( 'shutdown', $run, PHP_INT_MAX );
	}
}
