<?php

declare( strict_types=1 );

namespace SeluBridge\Ledger;

use SeluBridge\Auth\AccessToken;
use SeluBridge\Auth\Caller;
use SeluBridge\Auth\Channel;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Tool;
use SeluBridge\Json;
use SeluBridge\Support\Uuid;
use WP_User;

/**
 * One call: a row of the ledger, with a property for each column.
 *
 * @mago-ignore lint:too-many-properties
 */
final class Entry {
	/** It waits for approval. */
	public const WAITING = 'waiting';
	/** A PHP worker waits for its answer. */
	public const RUNNING = 'running';
	/** It continues in the sidecar, and nobody waits. */
	public const JOB  = 'job';
	public const OPEN = [ self::WAITING, self::RUNNING, self::JOB ];

	/** Closed states. A refused call never left WordPress, and a repeat got an earlier call's answer. */
	public const DONE     = 'done';
	public const FAILED   = 'failed';
	public const REFUSED  = 'refused';
	public const REPEAT   = 'repeat';
	public const DECLINED = 'declined';
	public const EXPIRED  = 'expired';

	/** The code of a tool that crashed. Outside the ledger it is `tool_error`, like that of a tool that refused. */
	public const CRASHED = 'tool_crashed';

	public string $call_id      = '';
	public int $created_at      = 0;
	public int $user_id         = 0;
	public string $credential   = '';
	public string $session      = '';
	public string $route        = '';
	public int $is_external     = 0;
	public string $ability      = '';
	public string $installation = '';
	public string $image_id     = '';
	public string $pin          = '';
	public string $state        = self::REFUSED;
	public string $code         = '';
	public string $ran          = 'no';
	public int $duration_ms     = 0;
	public string $hosts        = '';
	public string $confirm      = 'none';
	public int $decided_by      = 0;
	/** When the wait for approval expires. */
	public int $deadline        = 0;
	public int $sent_at         = 0;
	public int $is_write        = 0;
	public int $by_staff        = 0;
	public int $was_pending     = 0;
	public string $fingerprint  = '';
	public int $repeat_seconds  = 0;
	public int $repeat_until    = 0;
	public string $repeat_of    = '';
	/** When arguments and answer are deleted. With 0 they stay as long as the row. */
	public int $keep_until      = 0;
	public string $arguments    = '';
	public string $answer       = '';

	/** The state of its row in the database, or null if it has no row yet. */
	public ?string $stored_state = null;
	/** @var array{arguments?: string, result?: mixed, mail?: array<array-key, mixed>} For notifications, because the row may not keep them. */
	public array $in_memory = [];

	/** @var array<string, string> What agent() has looked up, by credential. */
	private static array $agents = [];

	public static function now(): int {
		return (int) ( microtime( true ) * 1000 );
	}

	/**
	 * A call that is being made now.
	 */
	public static function of( Caller $caller, Tool $tool ): self {
		$entry               = new self();
		$entry->call_id      = Uuid::random();
		$entry->created_at   = self::now();
		$entry->user_id      = $caller->user->ID;
		$entry->credential   = $caller->credential;
		$entry->session      = $caller->session;
		$entry->route        = $caller->channel->value;
		$entry->is_external  = (int) $caller->is_external;
		$entry->ability      = $tool->ability;
		$entry->installation = $tool->capability->definition->installation;
		$entry->image_id     = $tool->capability->definition->image_id;
		$entry->pin          = $tool->definition->pin;
		$entry->is_write     = (int) $tool->writes();
		$entry->by_staff     = (int) $caller->is_staff();
		return $entry;
	}

	/**
	 * @param array<string, string> $row
	 * @mago-ignore analysis:string-member-selector
	 */
	public static function from_row( array $row ): self {
		$entry = new self();
		foreach ( array_intersect_key( $entry->columns(), $row ) as $name => $default ) {
			$entry->{$name} = is_int( $default ) ? (int) $row[ $name ] : $row[ $name ];
		}
		$entry->stored_state = $entry->state;
		return $entry;
	}

	/**
	 * @return array<string, int|string>
	 */
	public function columns(): array {
		/** @var array<string, int|string> */
		return array_diff_key( get_object_vars( $this ), [ 'stored_state' => true, 'in_memory' => true ] );
	}

	/**
	 * Who made the call, with the roles that they have now. `$user` is that user, if it is loaded already.
	 */
	public function caller( ?WP_User $user = null ): Caller {
		return new Caller( $user ?? new WP_User( $this->user_id ), $this->credential, $this->session, Channel::tryFrom( $this->route ) ?? Channel::Php, 1 === $this->is_external );
	}

	/**
	 * Runs the work with the caller as the current user, which other plugins' hooks expect.
	 *
	 * @template T
	 * @param callable(Caller): T $work
	 * @return T
	 */
	public function as_caller( callable $work ): mixed {
		$current = get_current_user_id();
		// Setting 0 first makes WordPress load the user anew.
		wp_set_current_user( 0 );
		try {
			return $work( $this->caller( wp_set_current_user( $this->user_id ) ) );
		} finally {
			wp_set_current_user( $current );
		}
	}

	public function is_open(): bool {
		return in_array( $this->state, self::OPEN, true );
	}

	/**
	 * Whether it is still being checked. Until then it has no arguments, and nobody can approve it.
	 */
	public function is_being_prepared(): bool {
		return self::WAITING === $this->state && '' === $this->arguments;
	}

	/**
	 * What a waiting call means in its capability's words, or nothing. It is kept where the answer will be.
	 */
	public function summary(): string {
		return self::WAITING === $this->state ? (string) ( ( (array) json_decode( $this->answer, true ) )['summary'] ?? '' ) : '';
	}

	/**
	 * Whether it has ended without running, or with the tool's own error.
	 */
	public function had_no_effect(): bool {
		return ! $this->is_open() && ( 'no' === $this->ran || ( 'yes' === $this->ran && 'tool_error' === $this->reported_code() ) );
	}

	public function has_crashed(): bool {
		return self::CRASHED === $this->code;
	}

	/**
	 * The code that its caller got.
	 */
	public function reported_code(): string {
		return $this->has_crashed() ? 'tool_error' : $this->code;
	}

	/**
	 * The connected agent that made the call. Empty for any other credential.
	 */
	public function agent(): string {
		return str_starts_with( $this->credential, AccessToken::KIND . ':' ) ? self::$agents[ $this->credential ] ??= $this->caller()->credential_label() : '';
	}

	public function tool_label(): string {
		return ( Catalog::current()->tools[ $this->ability ] ?? null )?->definition->label ?? $this->ability;
	}

	/**
	 * @return array<string, mixed> As the REST API and the export of personal data show it.
	 */
	public function describe(): array {
		$decoded = static fn ( string $json ): mixed => '' === $json ? null : Json::decode( $json );
		return [
			'id'          => $this->call_id,
			'time'        => gmdate( 'c', intdiv( $this->created_at, 1000 ) ),
			'user'        => $this->user_id,
			'credential'  => $this->credential,
			'agent'       => $this->agent(),
			'route'       => $this->route,
			'ability'     => $this->ability,
			'image_id'    => $this->image_id,
			'state'       => $this->state,
			'code'        => $this->reported_code(),
			'crashed'     => $this->has_crashed(),
			'ran'         => $this->ran,
			'duration_ms' => $this->duration_ms,
			'hosts'       => $decoded( $this->hosts ),
			'confirm'     => $this->confirm,
			'decided_by'  => $this->decided_by,
			'repeat_of'   => $this->repeat_of,
			'arguments'   => $decoded( $this->arguments ),
			'answer'      => $decoded( $this->answer ),
		];
	}
}
