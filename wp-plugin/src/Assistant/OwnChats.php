<?php

declare( strict_types=1 );

namespace SeluBridge\Assistant;

use SeluBridge\Auth\SignIn;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Record;

/**
 * Exports and erases a user's conversations. Those of visitors name nobody, and only expire.
 */
final class OwnChats {
	public static function owner( int $user ): string {
		return "chats of {$user}";
	}

	/**
	 * @return list<array<string, mixed>> Each line of each conversation.
	 */
	public static function export( int $user ): array {
		$lines = [];
		/** @var list<array{lines: list<array<array-key, mixed>>}> $conversations */
		$conversations = 0 !== $user && SignIn::has_tables() ? Record::owned_by( self::owner( $user ) ) : [];
		foreach ( $conversations as $number => $stored ) {
			foreach ( array_map( Line::from_array( ... ), $stored['lines'] ) as $line ) {
				$calls   = array_map( static fn ( ToolCall $call ): array => [ 'tool' => $call->name, 'arguments' => $call->arguments, 'answer' => $call->for_model() ], $line->calls );
				$lines[] = [ 'conversation' => $number + 1, 'author' => $line->author, 'text' => $line->text, 'calls' => [] === $calls ? null : $calls ];
			}
		}
		return $lines;
	}

	/**
	 * @return int How many conversations the user had.
	 */
	public static function erase( int $user ): int {
		return 0 !== $user && SignIn::has_tables() ? Record::delete_owned( self::owner( $user ) ) : 0;
	}

	public static function after_user_removal( int $user ): void {
		Failure::caught( static fn (): int => self::erase( $user ) );
	}
}
