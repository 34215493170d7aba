<?php

declare( strict_types=1 );

namespace SeluBridge\Assistant;

use SeluBridge\Auth\SignIn;
use SeluBridge\Configuration\AssistantSettings;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Locales;
use SeluBridge\Support\Mail;
use SeluBridge\Support\Record;
use SeluBridge\Support\Throttle;

/**
 * Counts each day's messages and tokens, keeps to the budget, and remembers the model's last failure.
 *
 * @phpstan-type Day array{date: string, messages: int, tokens: int, spent_budget: int}
 */
final class Usage {
	public const KEPT_DAYS = 30;

	private const OWNER = 'assistant usage';

	/**
	 * @param string $date A day in the site's time zone. A request that passes midnight counts for the day on which it began.
	 */
	private function __construct( private readonly string $date ) {
	}

	public static function today(): self {
		return new self( current_datetime()->format( 'Y-m-d' ) );
	}

	/**
	 * @return list<array{date: string, messages: int, tokens: int, budget_spent: bool}> The newest first. A day without use is missing.
	 */
	public static function days(): array {
		/** @var list<Day> $days */
		$days = SignIn::has_tables() ? Record::owned_by( self::OWNER ) : [];
		usort( $days, static fn ( array $one, array $other ): int => $other['date'] <=> $one['date'] );
		return array_map( static fn ( array $day ): array => [ 'date' => (string) $day['date'], 'messages' => (int) $day['messages'], 'tokens' => (int) $day['tokens'], 'budget_spent' => (int) $day['spent_budget'] > 0 ], $days );
	}

	/**
	 * It stays spent for the rest of the day, unless the owner raises it.
	 */
	public function is_spent(): bool {
		return $this->read()['spent_budget'] >= AssistantSettings::number( 'daily_tokens' );
	}

	public function count_message(): void {
		$this->change( static fn ( array $day ): array => [ 'messages' => $day['messages'] + 1 ] );
	}

	/**
	 * Counts a request's estimate before it is sent, so that requests at the same time cannot all pass.
	 *
	 * @throws Failure If it does not fit into the budget. The owner is told, once for each day and budget.
	 */
	public function reserve( int $tokens ): void {
		$budget = AssistantSettings::number( 'daily_tokens' );
		$fits   = static fn ( array $day ): bool => (int) $day['tokens'] + $tokens <= $budget && (int) $day['spent_budget'] < $budget;
		$before = $this->change( static fn ( array $day ): array => $fits( $day ) ? [ 'tokens' => $day['tokens'] + $tokens ] : [ 'spent_budget' => max( $budget, $day['spent_budget'] ) ] );
		if ( $fits( $before ) ) {
			return;
		}
		if ( $before['spent_budget'] < $budget ) {
			Locales::in_site_language( self::mail_owner( ... ) );
		}
		throw Apology::BudgetSpent->failure();
	}

	/**
	 * @param int $tokens What a request has used, less what was reserved for it.
	 */
	public function correct( int $tokens ): void {
		$this->change( static fn ( array $day ): array => [ 'tokens' => max( 0, $day['tokens'] + $tokens ) ] );
	}

	/**
	 * @return array{string, string} A heading, and what to do.
	 */
	public static function spent_notice(): array {
		/* translators: %s: A number of tokens. */
		$advice = __( 'It may use %s tokens a day. Until midnight, or until you raise that, visitors get an apology and your contact details.', 'selu-bridge' );
		return [ __( 'The assistant has spent today’s budget', 'selu-bridge' ), sprintf( $advice, number_format_i18n( AssistantSettings::number( 'daily_tokens' ) ) ) ];
	}

	/**
	 * Holds `message` and `time`, unless the model has answered since.
	 */
	public static function last_failure(): Record {
		return new Record( 'assistant', 'last failure' );
	}

	private static function mail_owner(): void {
		Mail::send( [ (string) get_option( 'admin_email' ) ], ...[ ...self::spent_notice(), AdminPage::Assistant->url( [ 'tab' => 'limits' ] ) ] );
	}

	/**
	 * @param callable(Day): array<string, int> $change Returns the counts that change.
	 * @return Day The day as it was before.
	 */
	private function change( callable $change ): array {
		return $this->record()->locked(
			function () use ( $change ): array {
				$day = $this->read();
				$this->record()->put( $change( $day ) + $day, self::KEPT_DAYS * Throttle::DAY );
				return $day;
			}
		);
	}

	/**
	 * @return Day
	 */
	private function read(): array {
		/** @var Day */
		return $this->record()->get() ?? [ 'date' => $this->date, 'messages' => 0, 'tokens' => 0, 'spent_budget' => 0 ];
	}

	private function record(): Record {
		return new Record( 'assistant', $this->date, self::OWNER );
	}
}
