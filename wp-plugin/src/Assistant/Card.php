<?php

declare( strict_types=1 );

namespace SeluBridge\Assistant;

use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Tool;
use SeluBridge\Json;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Outcome;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Readable;

/**
 * What the chat shows of a call that needs confirmation. All of it comes from the ledger and the tool, and none from
 * the model's reply.
 *
 * @phpstan-type Pairs list<array{string, string}>
 * @phpstan-type Shown array{title?: string, summary?: string, values?: Pairs, result?: Pairs, status?: string}
 */
final class Card {
	private const MAX_RESULT_VALUES     = 30;
	private const MAX_RESULT_CHARACTERS = 2000;

	/**
	 * @return Shown The parts that the entry still knows. Once a call has started, it no longer has its arguments.
	 */
	public static function of( Entry $entry ): array {
		$card = [ 'title' => Readable::text( $entry->tool_label() ) ];
		if ( Entry::WAITING === $entry->state && ! $entry->is_being_prepared() ) {
			$card += [ 'summary' => Readable::text( $entry->summary() ), 'values' => self::values( $entry->ability, Json::decode( $entry->arguments ) ) ];
		}
		return $card + match ( CallState::of( $entry ) ) {
			CallState::Unconfirmed => [ 'status' => __( 'Nothing has happened yet. Confirming does exactly this, once.', 'selu-bridge' ) ],
			CallState::WithStaff   => [ 'status' => __( 'Nothing has happened yet. It waits for the site’s staff.', 'selu-bridge' ) ],
			CallState::Running     => [ 'status' => __( 'This is still in progress.', 'selu-bridge' ) ],
			CallState::NotRun      => [ 'status' => Entry::EXPIRED === $entry->state ? __( 'Nobody approved it in time. Nothing was done.', 'selu-bridge' ) : __( 'Declined. Nothing was done.', 'selu-bridge' ) ],
			default                => self::outcome( $entry ),
		};
	}

	/**
	 * For a write that got the answer of an identical earlier one.
	 *
	 * @return Shown
	 */
	public static function of_repeat( Tool $tool, mixed $result ): array {
		return [ 'title' => Readable::text( $tool->definition->label ), 'status' => __( 'This was done already, so nothing was done again.', 'selu-bridge' ) ] + self::result( $tool->ability, $result );
	}

	/**
	 * @return Shown
	 */
	public static function uncertain(): array {
		return [ 'status' => Apology::with_contact( __( 'Sorry, it is not certain whether this was done. Please ask before you try it again.', 'selu-bridge' ) ) ];
	}

	/**
	 * A key of a tool's arguments or result in words, translated if its capability has a translation.
	 */
	public static function label( string $ability, int|string $key ): string {
		$definition = ( Catalog::current()->tools[ $ability ] ?? null )?->capability->definition;
		return Readable::text( $definition?->text( Readable::key( $key ) ) ?? Readable::key( $key ) );
	}

	/**
	 * @return Shown
	 */
	private static function outcome( Entry $entry ): array {
		$done = [ 'status' => __( 'Done.', 'selu-bridge' ) ];
		try {
			return $done + self::result( $entry->ability, Outcome::of( $entry )['result'] ?? null );
		} catch ( Failure $failure ) {
			$not_done = __( 'This was not done.', 'selu-bridge' );
			return match ( true ) {
				Entry::DONE === $entry->state                       => $done,
				$entry->has_crashed() || ! $entry->had_no_effect() => self::uncertain(),
				'tool_error' === $failure->reason                   => [ 'status' => "{$not_done} " . Readable::text( $failure->getMessage() ) ],
				default                                             => [ 'status' => Apology::with_contact( $not_done ) ],
			};
		}
	}

	/**
	 * A result that is text, or has a `summary`, says in its own words what was done.
	 *
	 * @return Shown
	 */
	private static function result( string $ability, mixed $result ): array {
		$members = Readable::members( $result );
		$summary = is_string( $result ) ? $result : $members['summary'] ?? null;
		$cut     = static fn ( string $text ): string => mb_strimwidth( $text, 0, self::MAX_RESULT_CHARACTERS, '…' );
		$rest    = array_slice( is_string( $summary ) ? array_diff_key( $members, [ 'summary' => true ] ) : $members, 0, self::MAX_RESULT_VALUES, true );
		$values  = array_map( static fn ( array $pair ): array => [ $cut( $pair[0] ), $cut( $pair[1] ) ], self::values( $ability, $rest ) );
		return [ 'values' => [], 'result' => $values ] + ( is_string( $summary ) ? [ 'summary' => $cut( Readable::text( $summary ) ) ] : [] );
	}

	/**
	 * @return Pairs Labels and values.
	 */
	private static function values( string $ability, mixed $object ): array {
		$values = [];
		foreach ( Readable::members( $object ) as $key => $value ) {
			$values[] = [ self::label( $ability, $key ), Readable::lines( $value ) ];
		}
		return $values;
	}
}
