<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

/**
 * Limits how often people who are not logged in can make the site store, fetch or send something.
 */
final class Throttle {

	public const HOUR = 3600;
	public const DAY  = 86_400;

	/**
	 * Counts one use against each limit, or against none if one is reached. A limit's period begins at its first use.
	 *
	 * @param array<string, array{int, int}> $limits The most uses and the period's seconds, by a name for what is counted.
	 * @throws Failure If a limit is reached.
	 */
	public static function count( array $limits ): void {
		Lock::hold(
			'throttle',
			static function () use ( $limits ): void {
				$counts = [];
				foreach ( $limits as $name => [ $most, $seconds ] ) {
					// Keyed, because a plain hash of an IP or email address is easily reversed.
					$record = new Record( 'count', wp_hash( $name ) );
					/** @var array{uses: int, until: int} $count */
					$count    = $record->get() ?? [ 'uses' => 0, 'until' => time() + $seconds ];
					$counts[] = $count['uses'] < $most ? [ $record, $count ] : throw self::refusal( $count['until'] );
				}
				foreach ( $counts as [ $record, $count ] ) {
					$record->put( [ 'uses' => $count['uses'] + 1 ] + $count, $count['until'] - time() );
				}
				// Here too, so that the table stays bounded on a site whose cron does not run.
				Record::delete_expired();
			}
		);
	}

	/**
	 * The address that the request came from; for IPv6, its /64 network. X-Forwarded-For is ignored, since anyone can
	 * send it.
	 */
	public static function sender(): string {
		$address = (string) filter_var( sanitize_text_field( wp_unslash( $_SERVER['REMOTE_ADDR'] ?? '' ) ), FILTER_VALIDATE_IP );
		return str_contains( $address, ':' ) && ! str_contains( $address, '.' ) ? bin2hex( substr( (string) inet_pton( $address ), 0, 8 ) ) : $address;
	}

	private static function refusal( int $until ): Failure {
		/* translators: %s: A span of time. */
		$message = sprintf( __( 'There have been too many attempts. Wait %s, and try again.', 'selu-bridge' ), human_time_diff( $until ) );
		return new Failure( 'rate_limited', $message, 429, 'no', [ 'retry_after' => max( 1, $until - time() ) ] );
	}
}
