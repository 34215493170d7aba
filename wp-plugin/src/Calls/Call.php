<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Approvals\Approval;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Confirm;
use SeluBridge\Catalog\Tool;
use SeluBridge\Failure;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Lock;
use SeluBridge\Options;
use SeluBridge\Preferences;
use WP_Error;

/**
 * An ability's two callbacks: a call's way through WordPress.
 */
final class Call {
	/**
	 * Only a question, so it leaves no trace in the ledger.
	 */
	public static function permit( string $ability ): bool|WP_Error {
		try {
			Gate::admit( self::tool( $ability ) );
			return true;
		} catch ( Failure $failure ) {
			return $failure->to_call_error( Refusals::noted_id( $ability ) ?? wp_generate_uuid4() );
		}
	}

	/**
	 * @return array<array-key, mixed>|WP_Error
	 */
	public static function run( string $ability, mixed $input ): array|WP_Error {
		$entry = null;
		try {
			$tool  = self::tool( $ability );
			$entry = Entry::of( $tool );
			// Again, because a filter can turn the permission callback's refusal into consent.
			Gate::admit( $tool );
			return LargeResult::fit( GetCall::ABILITY === $ability ? GetCall::run( $input ) : self::answer( $tool, $entry, $input ), $entry );
		} catch ( Failure $failure ) {
			return $failure->to_call_error(
				match ( true ) {
					GetCall::ABILITY === $ability => GetCall::id_in( $input ),
					null === $entry               => wp_generate_uuid4(),
					null === $entry->stored_state && Entry::REFUSED === $entry->state => Refusals::record( $entry, $failure ),
					default                       => $entry->call_id,
				}
			);
		}
	}

	/**
	 * A command can run for days, as the adapter's does on stdio, so there nothing read earlier counts.
	 */
	private static function tool( string $ability ): Tool {
		if ( 'cli' === PHP_SAPI ) {
			Options::refresh();
			Catalog::forget();
			wp_cache_delete( get_current_user_id(), 'user_meta' );
			wp_get_current_user()->for_site( get_current_blog_id() );
		}
		return Catalog::current()->callable( $ability );
	}

	/**
	 * @return array<array-key, mixed>
	 */
	private static function answer( Tool $tool, Entry $entry, mixed $input ): array {
		$arguments             = Arguments::to_json( $input, $tool->details()['input_schema'] );
		$confirm               = Approval::needed_from( $tool, $entry->user_id );
		$must_wait             = Confirm::None !== $confirm;
		$entry->confirm        = $confirm->value;
		$entry->repeat_seconds = $tool->repeat_seconds();
		$entry->arguments      = $must_wait || Preferences::keeps_payloads() ? $arguments : '';
		$entry->fingerprint    = $must_wait || $entry->repeat_seconds > 0 ? Repeats::fingerprint( $tool, $entry, $arguments ) : '';

		if ( '' !== $entry->fingerprint || null !== $tool->rate_limit() ) {
			AfterAnswer::catch_up();
			// Once awaited, an earlier call may turn out not to have run, or to have ended long ago.
			do {
				$first = Lock::hold( "user-{$entry->user_id}", static fn (): ?Entry => self::enter( $tool, $entry ) );
				$first = null === $first ? null : Repeats::awaited( $first );
			} while ( null !== $first && ! Repeats::still_counts( $first ) );
			if ( null !== $first ) {
				return Repeats::answer( $entry, $first );
			}
		} elseif ( $tool->writes() ) {
			self::enter( $tool, $entry );
		}
		return $must_wait ? Approval::request( $tool, $entry ) : Dispatch::send( $tool, $entry, $arguments );
	}

	/**
	 * Records the call before anything is sent.
	 *
	 * @return Entry|null The call that this one repeats, if so. It is not recorded then.
	 */
	private static function enter( Tool $tool, Entry $entry ): ?Entry {
		$first = Repeats::first_of( $entry );
		if ( null === $first ) {
			RateLimit::check( $tool, $entry );
			if ( Confirm::None->value === $entry->confirm ) {
				Dispatch::open( $entry );
			} else {
				Approval::open( $entry );
			}
			Ledger::save( $entry );
		}
		return $first;
	}
}
