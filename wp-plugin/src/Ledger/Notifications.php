<?php

declare( strict_types=1 );

namespace SeluBridge\Ledger;

use SeluBridge\Auth\Staff;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Json;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\AfterResponse;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Mail;
use SeluBridge\Support\Readable;

/**
 * Tells other plugins, staff if they asked for it, and whomever the tool has named, that a call has ended.
 */
final class Notifications {
	private const MAX_MAILED_CHARACTERS = 2000;

	/**
	 * Runs once for each call, because only one worker succeeds in closing its row.
	 */
	public static function announce( Entry $entry ): void {
		$tool        = Catalog::current()->by_ability( $entry->ability );
		$wants_email = Entry::DONE === $entry->state && true === $tool?->emails_staff();
		if ( Entry::DONE === $entry->state && 1 === $entry->is_write && null !== $tool && $tool->capability->may_notify() ) {
			AfterResponse::run( static fn (): mixed => Failure::caught( static fn () => RequestedMail::send( $tool->capability, $entry ) ) );
		}
		if ( ! $wants_email && ! has_action( 'selu_bridge_call_ended' ) ) {
			return;
		}
		AfterResponse::run(
			static function () use ( $entry, $wants_email ): void {
				$call = [
					'id'          => $entry->call_id,
					'ability'     => $entry->ability,
					'user'        => $entry->user_id,
					'state'       => $entry->state,
					'code'        => $entry->reported_code(),
					'crashed'     => $entry->has_crashed(),
					'ran'         => $entry->ran,
					'duration_ms' => $entry->duration_ms,
					'result'      => Json::as_arrays( $entry->in_memory['result'] ?? null ),
				];
				if ( $wants_email ) {
					/** @var list<string> $addresses */
					$addresses = apply_filters( 'selu_bridge_success_recipients', Staff::emails(), $call );
					self::mail( $addresses, $entry );
				}
				do_action( 'selu_bridge_call_ended', $call );
			}
		);
	}

	/**
	 * @param list<string> $addresses
	 */
	private static function mail( array $addresses, Entry $entry ): void {
		/* translators: 1: A user's login, 2: A tool's label. */
		$paragraphs = [ sprintf( __( '%1$s has used “%2$s”.', 'selu-bridge' ), Readable::user( $entry->user_id ), $entry->tool_label() ) ];
		if ( array_key_exists( 'arguments', $entry->in_memory ) && '{}' !== $entry->in_memory['arguments'] ) {
			$paragraphs[] = __( 'It was asked:', 'selu-bridge' ) . self::quoted( Json::decode( $entry->in_memory['arguments'] ) );
		}
		if ( array_key_exists( 'result', $entry->in_memory ) ) {
			$paragraphs[] = __( 'It answered:', 'selu-bridge' ) . self::quoted( $entry->in_memory['result'] );
		}
		$paragraphs[] = AdminPage::Activity->url( [ 'call' => $entry->call_id ] );
		/* translators: %s: A tool's label. */
		Mail::send( $addresses, sprintf( __( 'Done: %s', 'selu-bridge' ), $entry->tool_label() ), ...$paragraphs );
	}

	/**
	 * Quotes each line, so that a caller's text cannot be mistaken for the site's.
	 */
	private static function quoted( mixed $value ): string {
		$text = Readable::lines( $value );
		$cut  = mb_substr( $text, 0, self::MAX_MAILED_CHARACTERS );
		return str_replace( "\n", "\n> ", "\n{$cut}" ) . ( $cut === $text ? '' : '…' );
	}
}
