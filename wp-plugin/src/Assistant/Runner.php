<?php

declare( strict_types=1 );

namespace SeluBridge\Assistant;

use SeluBridge\Approvals\Decision;
use SeluBridge\Calls\ApprovalRequest;
use SeluBridge\Calls\Call;
use SeluBridge\Calls\Refusals;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Confirm;
use SeluBridge\Catalog\Tool;
use SeluBridge\Json;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Readable;
use WP_Error;

/**
 * Sends the model's calls through the gate, and applies the person's decisions on their cards.
 */
final class Runner {
	public function __construct( private readonly Conversation $conversation, private readonly Offer $offer ) {
	}

	/**
	 * Ends a call of a tool that was not offered, or with broken arguments. If the site has the tool, the ledger gets
	 * the refusal. The model does not learn whether it has.
	 */
	public function refuse_if_invalid( ToolCall $call ): void {
		$refusal = match ( true ) {
			! array_key_exists( $call->name, $this->offer->tools ) => new Failure( 'forbidden', __( 'The assistant was offered no tool of this name.', 'selu-bridge' ), 403 ),
			'' === $call->arguments                                => new Failure( 'invalid_arguments', __( 'The arguments must be one JSON object of at most 16 kB.', 'selu-bridge' ), 400 ),
			default                                                => null,
		};
		if ( null === $refusal ) {
			return;
		}
		$tool = Catalog::current()->by_mcp_name( $call->name );
		if ( null !== $tool ) {
			Refusals::record( Entry::of( $this->offer->caller, $tool ), $refusal );
		}
		$call->fail( $refusal->full_message() );
	}

	/**
	 * @throws Failure If the site or the tool has a fault.
	 */
	public function run( ToolCall $call ): void {
		// Again, because the person may have signed in since, or the owner may have taken the tool away.
		$this->refuse_if_invalid( $call );
		if ( CallState::New !== $call->state ) {
			return;
		}
		$tool   = $this->offer->tools[ $call->name ];
		$answer = Call::run( $this->offer->caller, $tool->ability, Json::decode( $call->arguments ), '' );
		if ( $answer instanceof WP_Error ) {
			$data    = (array) $answer->get_error_data();
			$failure = new Failure( 'tool_error', $answer->get_error_message(), (int) $data['status'], extra: $data );
			$call->fail( Apology::is_outage( $failure ) ? Apology::FOR_MODEL : $failure->getMessage() );
			if ( Apology::is_outage( $failure ) ) {
				throw $failure;
			}
			return;
		}
		$has_card       = Confirm::None !== ApprovalRequest::first_needed_from( $this->offer->caller, $tool );
		$call->activity = $has_card ? '' : self::activity( $tool );
		if ( ! array_key_exists( 'pending', $answer ) ) {
			$call->card = $has_card ? Card::of_repeat( $tool, $answer['result'] ) : null;
			$call->succeed( $answer );
			return;
		}
		[ $call->ledger_id, $call->state, $call->card ] = [ (string) ( (array) $answer['pending'] )['id'], CallState::Running, $has_card ? [] : null ];
		$call->refresh();
		if ( CallState::Unconfirmed === $call->state ) {
			// One card at a time, so that nobody confirms a wish that they have since changed.
			$this->decline_unconfirmed( $call->ledger_id );
		}
	}

	/**
	 * Only the ledger changes, so this needs no lock on the conversation. Of several clicks at once, one counts.
	 *
	 * @param 'approve'|'decline' $decision
	 * @throws Failure If the conversation has no such card.
	 */
	public function decide( string $ledger_id, string $decision ): void {
		$cards = array_filter( $this->conversation->calls(), static fn ( ToolCall $call ): bool => $ledger_id === $call->ledger_id && null !== $call->card );
		if ( [] === $cards || '' === $ledger_id ) {
			throw new Failure( 'unknown_call', __( 'That chat has ended, so the button did nothing.', 'selu-bridge' ), 410 );
		}
		$entry = Ledger::find( $ledger_id );
		// A second click must not approve as staff what the first has passed on to them.
		$states = 'decline' === $decision ? [ CallState::Unconfirmed, CallState::WithStaff ] : [ CallState::Unconfirmed ];
		if ( null !== $entry && $entry->deadline > Entry::now() && in_array( CallState::of( $entry ), $states, true ) ) {
			Decision::apply( $entry, $decision );
		}
		array_map( static fn ( ToolCall $call ) => $call->refresh(), $cards );
	}

	public function decline_unconfirmed( string $except = '' ): void {
		foreach ( $this->conversation->calls() as $call ) {
			// It may have been confirmed a moment ago.
			$call->refresh();
			if ( CallState::Unconfirmed === $call->state && $except !== $call->ledger_id ) {
				$this->decide( $call->ledger_id, 'decline' );
			}
		}
	}

	public static function activity( Tool $tool ): string {
		$own = $tool->details()->activity;
		/* translators: %s: A tool's label. */
		$general = $tool->writes() ? __( 'Preparing “%s”', 'selu-bridge' ) : __( 'Using “%s”', 'selu-bridge' );
		return Readable::text( null === $own ? sprintf( $general, $tool->definition->label ) : $tool->capability->definition->text( $own ) );
	}
}
