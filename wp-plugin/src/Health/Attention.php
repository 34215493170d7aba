<?php

declare( strict_types=1 );

namespace SeluBridge\Health;

use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Confirm;
use SeluBridge\Catalog\Tool;
use SeluBridge\Configuration\Versions;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\RecentFailures;
use SeluBridge\Ledger\Table;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Readable;

/**
 * Finds what has been failing, and what waits for a person. It asks only the site's database.
 */
final class Attention {
	private const MAX_FAILURES = 8;
	private const MAX_NAMES    = 10;

	/**
	 * @return list<Finding>
	 */
	public static function findings(): array {
		if ( [] === Catalog::current()->stored ) {
			return [];
		}
		try {
			$from_ledger = [ ...self::failures(), ...self::approvals() ];
		} catch ( Failure $failure ) {
			$from_ledger = [ Finding::critical( __( 'The record of calls cannot be read', 'selu-bridge' ), $failure->getMessage() ) ];
		}
		return [ ...$from_ledger, ...self::held(), ...self::updates() ];
	}

	/**
	 * @return list<Finding>
	 */
	private static function failures(): array {
		$start    = time() - 86_400;
		$findings = [];
		foreach ( RecentFailures::since( $start * 1000, self::MAX_FAILURES ) as $row ) {
			$count = (int) $row['calls'];
			$tool  = ( Catalog::current()->tools[ $row['ability'] ] ?? null )?->definition->label ?? $row['ability'];
			/* translators: 1: A number of calls, 2: A tool's label. */
			$label = _n( '%1$s call of “%2$s” failed in the last 24 hours', '%1$s calls of “%2$s” failed in the last 24 hours', $count, 'selu-bridge' );
			/* translators: %s: A date and time. */
			$last = sprintf( __( 'It last happened on %s.', 'selu-bridge' ), Readable::time( intdiv( (int) $row['last_at'], 1000 ) ) );

			$findings[] = Finding::recommended( sprintf( $label, number_format_i18n( $count ), $tool ), RecentFailures::causes()[ $row['code'] ] . ". {$last}" )
				->at( AdminPage::Activity->url( [ 'tool' => $row['ability'], 'state' => Entry::FAILED, 'from' => (string) wp_date( 'Y-m-d', $start ) ] ) );
		}
		return $findings;
	}

	/**
	 * @return list<Finding>
	 */
	private static function approvals(): array {
		$query    = "SELECT confirm, COUNT(*) AS calls FROM {calls} WHERE state = %s AND deadline > %d AND arguments <> '' GROUP BY confirm ORDER BY confirm DESC";
		$findings = [];
		foreach ( Table::rows( $query, Entry::WAITING, Entry::now() ) as $row ) {
			$count = (int) $row['calls'];
			[ $label, $url ] = Confirm::Staff->value === $row['confirm']
				/* translators: %s: A number of calls. */
				? [ _n( '%s call waits for approval by staff', '%s calls wait for approval by staff', $count, 'selu-bridge' ), AdminPage::Approvals->url() ]
				/* translators: %s: A number of calls. */
				: [ _n( '%s call waits for approval by its caller', '%s calls wait for approval by their callers', $count, 'selu-bridge' ), AdminPage::Activity->url( [ 'state' => Entry::WAITING ] ) ];

			$findings[] = Finding::recommended( sprintf( $label, number_format_i18n( $count ) ), __( 'A call that nobody approves in time expires, and does not run.', 'selu-bridge' ) )->at( $url );
		}
		return $findings;
	}

	/**
	 * @return list<Finding>
	 */
	private static function held(): array {
		$held  = array_filter( Catalog::current()->tools, static fn ( Tool $tool ): bool => $tool->is_held() );
		$count = count( $held );
		$names = implode( ', ', array_slice( array_keys( $held ), 0, self::MAX_NAMES ) ) . ( $count > self::MAX_NAMES ? ', …' : '' );
		/* translators: %s: A number of tools. */
		$label = sprintf( _n( '%s tool is held', '%s tools are held', $count, 'selu-bridge' ), number_format_i18n( $count ) );
		/* translators: %s: Names of tools. */
		$advice = sprintf( __( 'Changed, and paused until an administrator accepts the difference: %s', 'selu-bridge' ), $names );
		return 0 === $count ? [] : [ Finding::recommended( $label, $advice )->at( AdminPage::Tools->url( [ 'status' => 'held' ] ) ) ];
	}

	/**
	 * @return list<Finding>
	 */
	private static function updates(): array {
		$findings = [];
		foreach ( Catalog::current()->capabilities as $capability ) {
			$definition = $capability->definition;
			if ( null !== $definition->update ) {
				$findings[] = Finding::recommended(
					/* translators: %s: A capability's label. */
					sprintf( __( 'An update of “%s” is ready', 'selu-bridge' ), $definition->label ),
					Versions::label( $definition->update ) . '. ' . __( 'This site goes on running its present version until an administrator accepts the new one.', 'selu-bridge' )
				)->at( AdminPage::versions_url( $definition->id ) );
			}
		}
		return $findings;
	}
}
