<?php

declare( strict_types=1 );

namespace SeluBridge\Cli;

use SeluBridge\Admin\Approvals\ApprovalView;
use SeluBridge\Approvals\Decision;
use SeluBridge\Approvals\Queue;
use SeluBridge\Auth\Staff;
use SeluBridge\Json;
use SeluBridge\Ledger\Entry;
use SeluBridge\Support\Readable;
use SeluBridge\Support\Urls;

/**
 * The commands by which staff decide on waiting calls. A caller confirms their own call only in a browser.
 */
final class ApprovalCommands {
	private const CALL = [ '<id>' => 'The call’s id.', ...Command::YES ];

	#[Command( 'approval list', 'Lists the calls that wait for staff.', Command::FORMAT, [ '%', '% --format=count' ] )]
	public static function list( Input $input ): void {
		$describe = static fn ( Entry $entry ): array => [
			'id'         => $entry->call_id,
			'ability'    => $entry->ability,
			'user'       => Readable::user( $entry->user_id ),
			'agent'      => $entry->agent(),
			'summary'    => $entry->summary(),
			'arguments'  => Json::decode( $entry->arguments ),
			'expires_at' => Terminal::time( intdiv( $entry->deadline, 1000 ) ),
		];
		$input->output()->items( array_map( $describe, Queue::for_staff() ), [ 'id', 'ability', 'user', 'summary', 'expires_at' ] );
	}

	#[Command( 'approval approve', 'Shows a waiting call, and runs it. --user must be staff.', self::CALL, [ '% 1b4e28ba-2fa1-41d2-883f-0016d3cca427 --user=admin' ] )]
	public static function approve( Input $input ): void {
		self::decide( $input, 'approve', 'Approving runs exactly this, once. Approve?', [ Entry::DONE, Entry::RUNNING, Entry::JOB ] );
	}

	#[Command( 'approval decline', 'Shows a waiting call, and declines it. --user must be staff.', self::CALL, [ '% 1b4e28ba-2fa1-41d2-883f-0016d3cca427 --user=admin' ] )]
	public static function decline( Input $input ): void {
		self::decide( $input, 'decline', 'Decline?', [ Entry::DECLINED ] );
	}

	/**
	 * @param list<string> $wanted The states in which the decision has had its effect.
	 */
	private static function decide( Input $input, string $decision, string $question, array $wanted ): void {
		$user = $input->user( 'the member of staff who decides' );
		$id   = CallCommands::find( $input->arguments[0] )->call_id;
		if ( ! Staff::includes( $user ) ) {
			throw Remedies::failure( "{$user->user_login} is not staff, or exists only for an agent. Name another --user.", 'staff list' );
		}
		if ( ! Queue::is_for_staff( CallCommands::find( $id ) ) ) {
			throw Remedies::failure( 'This call does not wait for staff. A caller confirms their own call in a browser, at ' . Urls::approval( $id ), 'approval list' );
		}
		$entry = Queue::find( $id );
		if ( Entry::WAITING === $entry->state ) {
			self::show( $entry );
			$input->confirm( $question );
			// Found again, since it may have expired, or someone else may have been quicker.
			Decision::apply( Queue::find( $id ), $decision );
			$entry = Queue::find( $id );
		}
		if ( ! in_array( $entry->state, $wanted, true ) ) {
			throw Remedies::failure( ApprovalView::outcome( $entry ), "call get {$id}" );
		}
		Terminal::success( $entry->is_open() ? 'Approved, and still running. ' . Remedies::sentence( [ "call get {$id}" ] ) : ApprovalView::outcome( $entry ) );
	}

	private static function show( Entry $entry ): void {
		Terminal::lines( "{$entry->tool_label()} ({$entry->ability})", ApprovalView::who( $entry ), ...( '' === $entry->summary() ? [] : [ "Summary: {$entry->summary()}" ] ), ...[ 'Arguments:' ] );
		Terminal::quote( Json::encode( Json::decode( $entry->arguments ), Json::READABLE | JSON_PRETTY_PRINT ) );
	}
}
