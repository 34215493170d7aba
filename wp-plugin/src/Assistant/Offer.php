<?php

declare( strict_types=1 );

namespace SeluBridge\Assistant;

use SeluBridge\Accounts\Customers;
use SeluBridge\Auth\Caller;
use SeluBridge\Auth\Channel;
use SeluBridge\Calls\Gate;
use SeluBridge\Catalog\AssistantUse;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Tool;
use WP_User;

/**
 * The tools that the model is told of. For a visitor they include those of a new customer, so that the model can ask
 * for one. Such a call waits until they have signed in.
 */
final class Offer {
	/** @var array<string, Tool> By the names that the model uses. */
	public readonly array $tools;

	public function __construct( public readonly Caller $caller ) {
		$person = $caller->is_visitor() ? self::new_customer() : $caller;
		$tools  = [];
		foreach ( Catalog::current()->tools as $tool ) {
			if ( AssistantUse::Off !== AssistantUse::of( $tool ) && Gate::offers( $person, $tool ) ) {
				$tools[ $tool->definition->mcp_name ] = $tool;
			}
		}
		$this->tools = $tools;
	}

	public function needs_sign_in( ?ToolCall $call ): bool {
		$tool = null !== $call && CallState::New === $call->state ? $this->tools[ $call->name ] ?? null : null;
		return null !== $tool && $this->caller->is_visitor() && AssistantUse::Visitors !== AssistantUse::of( $tool );
	}

	private static function new_customer(): Caller {
		$user        = new WP_User();
		$user->roles = [ Customers::chosen_role() ];
		return new Caller( $user, Caller::NO_CREDENTIAL, '', Channel::Assistant, is_external: true );
	}
}
