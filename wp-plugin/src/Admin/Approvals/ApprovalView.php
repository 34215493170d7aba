<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Approvals;

use SeluBridge\Approvals\Queue;
use SeluBridge\Assistant\Card;
use SeluBridge\Json;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Outcome;
use SeluBridge\Pages\Frame;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Readable;
use SeluBridge\Support\Urls;
use stdClass;

/**
 * Renders the approval page. The call's arguments come from a model, and its summary from the capability.
 */
final class ApprovalView {
	/**
	 * Ties a decision to the call and the definition that were shown.
	 */
	public static function nonce_action( Entry $entry ): string {
		return "selu-bridge-{$entry->call_id}-{$entry->pin}";
	}

	/**
	 * @param list<Entry> $entries
	 */
	public static function show_list( array $entries ): never {
		Frame::open( __( 'Calls that wait for approval', 'selu-bridge' ) );
		if ( [] === $entries ) {
			printf( '<p>%s</p>', esc_html__( 'None right now.', 'selu-bridge' ) );
		}
		foreach ( $entries as $entry ) {
			printf( '<p><a href="%s">%s</a><br>%s</p>', esc_url( Urls::approval( $entry->call_id ) ), esc_textarea( $entry->tool_label() ), esc_textarea( trim( Readable::text( $entry->summary() ) . ' ' . self::who( $entry ) ) ) );
		}
		Frame::close();
	}

	public static function show_call( Entry $entry ): never {
		Frame::open( $entry->tool_label() );
		printf( '<p>%s<br><code>%s</code></p>', esc_textarea( self::who( $entry ) ), esc_html( $entry->ability ) );
		if ( Entry::WAITING === $entry->state ) {
			self::print_request( $entry );
			self::print_form( $entry );
		} else {
			self::print_outcome( $entry );
		}
		Frame::close();
	}

	/**
	 * What a waiting call means, and under that the exact arguments that will run.
	 */
	public static function print_request( Entry $entry ): void {
		self::print_summary( $entry->summary() );
		// By their real names, which a capability's translation cannot change.
		self::print_values( Json::decode( $entry->arguments ), Readable::text( ... ) );
	}

	private static function print_form( Entry $entry ): void {
		$may_approve = Queue::may_approve( $entry );
		$status      = $may_approve
			? __( 'Nothing has happened yet. Approving runs exactly this, once.', 'selu-bridge' )
			: __( 'Nothing has happened yet. It waits for the site’s staff.', 'selu-bridge' );
		printf( '<p role="status">%s</p><form class="selu-bridge-buttons" method="post" action="%s">', esc_html( $status ), esc_url( Urls::approval( $entry->call_id ) ) );
		wp_nonce_field( self::nonce_action( $entry ), '_wpnonce', false );
		printf( '<button class="button button-large" name="decision" value="decline">%s</button>', esc_html__( 'Decline', 'selu-bridge' ) );
		if ( $may_approve ) {
			printf( '<button class="button button-primary button-large" name="decision" value="approve">%s</button>', esc_html__( 'Approve', 'selu-bridge' ) );
		}
		echo '</form>';
	}

	public static function status( Entry $entry ): string {
		return match ( $entry->state ) {
			Entry::DONE     => __( 'Approved and done.', 'selu-bridge' ),
			Entry::DECLINED => __( 'Declined. Nothing was done.', 'selu-bridge' ),
			Entry::EXPIRED  => __( 'Nobody approved it in time. Nothing was done.', 'selu-bridge' ),
			Entry::FAILED   => __( 'It failed.', 'selu-bridge' ),
			Entry::RUNNING,
			Entry::JOB      => __( 'Approved, and still running. Reload to see how it ends.', 'selu-bridge' ),
			default         => __( 'This call never waited for approval, and did nothing.', 'selu-bridge' ),
		};
	}

	/**
	 * How a call has ended, for staff, who may not see its answer.
	 */
	public static function outcome( Entry $entry ): string {
		/* translators: %s: An error's code. */
		$cause = Entry::FAILED === $entry->state ? ' ' . sprintf( __( 'The cause was %s; its caller is told more.', 'selu-bridge' ), $entry->code ) : '';
		return $entry->tool_label() . ': ' . self::status( $entry ) . $cause;
	}

	private static function print_outcome( Entry $entry ): void {
		printf( '<p role="status"><strong>%s</strong></p>', esc_html( self::status( $entry ) ) );
		// Only the caller may see the answer, even if staff approved the call.
		if ( get_current_user_id() === $entry->user_id && in_array( $entry->state, [ Entry::DONE, Entry::FAILED ], true ) ) {
			try {
				self::print_result( $entry, Outcome::of( $entry )['result'] );
			} catch ( Failure $failure ) {
				printf( '<p>%s</p>', esc_textarea( $failure->full_message() ) );
			}
			printf( '<p>%s</p>', esc_html__( 'You can close this page, and go back to your agent.', 'selu-bridge' ) );
		}
	}

	/**
	 * A result that has a `summary` says in its own words what was done.
	 */
	private static function print_result( Entry $entry, mixed $result ): void {
		$members = Readable::members( $result );
		$label   = static fn ( string $key ): string => Card::label( $entry->ability, $key );
		if ( ! is_string( $members['summary'] ?? null ) ) {
			self::print_values( $result, $label );
			return;
		}
		self::print_summary( $members['summary'] );
		printf( '<details><summary>%s</summary>', esc_html__( 'Details', 'selu-bridge' ) );
		self::print_values( array_diff_key( $members, [ 'summary' => true ] ), $label );
		echo '</details>';
	}

	private static function print_summary( string $summary ): void {
		if ( '' !== $summary ) {
			printf( '<p class="selu-bridge-summary">%s</p>', esc_textarea( Readable::text( $summary ) ) );
		}
	}

	/**
	 * @param callable(string): string $label
	 */
	private static function print_values( mixed $values, callable $label ): void {
		echo '<dl>';
		foreach ( is_array( $values ) || $values instanceof stdClass ? (array) $values : [ '' => $values ] as $name => $value ) {
			printf( '<dt>%s</dt><dd>%s</dd>', esc_textarea( $label( (string) $name ) ), esc_textarea( Readable::value( $value ) ) );
		}
		echo '</dl>';
	}

	public static function who( Entry $entry ): string {
		$ago = human_time_diff( intdiv( $entry->created_at, 1000 ) );
		$who = get_current_user_id() === $entry->user_id
			/* translators: %s: A span of time. */
			? sprintf( __( 'Asked for in your name, %s ago.', 'selu-bridge' ), $ago )
			/* translators: 1: A user's login, 2: A span of time. */
			: sprintf( __( 'Asked for by %1$s, %2$s ago.', 'selu-bridge' ), Readable::user( $entry->user_id ), $ago );
		/* translators: %s: An agent's name. */
		return '' === $entry->agent() ? $who : $who . ' ' . sprintf( __( 'Agent: %s', 'selu-bridge' ), $entry->agent() );
	}
}
