<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Auth\Caller;
use SeluBridge\Auth\Channel;
use SeluBridge\Auth\Staff;
use SeluBridge\Catalog\AssistantUse;
use SeluBridge\Catalog\Availability;
use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Confirm;
use SeluBridge\Catalog\Exposure;
use SeluBridge\Catalog\GetCallTool;
use SeluBridge\Catalog\Tool;
use SeluBridge\Configuration\AssistantSettings;
use SeluBridge\Credentials\Credentials;
use SeluBridge\Ledger\Entry;
use SeluBridge\Sidecar\SiteIdentity;
use SeluBridge\Support\Failure;

/**
 * Authorizes calls, and decides which tools a caller is shown. Every route asks here, and nothing here calls the
 * sidecar.
 */
final class Gate {
	/**
	 * @throws Failure If the caller may not run the tool.
	 */
	public static function authorize( Caller $caller, Tool $tool ): void {
		if ( ! $caller->user->exists() && ! self::is_open_to_visitors( $caller, $tool ) ) {
			/* translators: %s: An ability's name. */
			throw new Failure( 'forbidden', sprintf( __( '%s runs only for a logged-in user.', 'selu-bridge' ), $tool->ability ), 401 );
		}
		if ( Exposure::Off === $tool->exposure ) {
			/* translators: %s: An ability's name. */
			throw self::refusal( __( '%s is switched off on this site.', 'selu-bridge' ), $tool );
		}
		if ( Exposure::Released !== $tool->exposure && $caller->is_external ) {
			/* translators: %s: An ability's name. */
			throw self::refusal( __( '%s is internal to this site. Only an administrator can release it to agents and other outside callers.', 'selu-bridge' ), $tool );
		}
		if ( Channel::Assistant === $caller->channel && ( AssistantUse::Off === AssistantUse::of( $tool ) || ! AssistantSettings::is_on_for( $caller->user ) ) ) {
			/* translators: %s: An ability's name. */
			throw self::refusal( __( 'The assistant may not use %s.', 'selu-bridge' ), $tool );
		}
		if ( ! self::has_role_for( $caller, $tool ) ) {
			/* translators: %s: An ability's name. */
			throw self::refusal( __( 'Your role is not allowed to use %s. Only an administrator can change that.', 'selu-bridge' ), $tool );
		}
		$unavailable = self::why_unavailable( $caller, $tool );
		if ( null !== $unavailable ) {
			/* translators: 1: An ability's name, 2: The reason. */
			$message = sprintf( __( '%1$s is not available. %2$s', 'selu-bridge' ), $tool->ability, $unavailable );
			throw new Failure( self::error_code( $tool ), $message, 409 );
		}
		SiteIdentity::check_address();
		// Last, so that another plugin can refuse more but never allow more.
		$refusal = apply_filters( 'selu_bridge_refusal', null, $tool->ability, $caller->user->ID );
		if ( is_string( $refusal ) ) {
			throw new Failure( 'forbidden', $refusal, 403 );
		}
	}

	/**
	 * Authorizes a call that was made earlier and has not started.
	 *
	 * @throws Failure If its caller, credential or tool has gone or changed since.
	 */
	public static function authorize_again( Caller $caller, Entry $entry ): Tool {
		$tool = Catalog::current()->tool( $entry->ability );
		self::authorize( $caller, $tool );
		if ( $tool->definition->pin !== $entry->pin || $tool->capability->definition->installation !== $entry->installation ) {
			throw new Failure( 'stale_pin', __( 'The tool has changed since this call was made. Make the call again.', 'selu-bridge' ), 409 );
		}
		if ( $caller->is_revoked() ) {
			throw new Failure( 'forbidden', __( 'The password or connection that this call was made with has been revoked.', 'selu-bridge' ), 403 );
		}
		return $tool;
	}

	/**
	 * @return array<array-key, string> The site's and the caller's credentials that a call of the capability is given.
	 */
	public static function credentials_for( Caller $caller, Capability $capability ): array {
		if ( [] === $capability->definition->credentials ) {
			return [];
		}
		return $capability->site_credentials()->values() + ( $caller->is_visitor() ? [] : $capability->user_credentials( $caller->user->ID )->values() );
	}

	/**
	 * Whether the tool is in the list that the caller's agent gets.
	 */
	public static function offers( Caller $caller, Tool $tool ): bool {
		if ( GetCallTool::ABILITY !== $tool->ability ) {
			return Exposure::Released === $tool->exposure && self::has_role_for( $caller, $tool ) && null === self::why_unavailable( $caller, $tool );
		}
		return self::offers_any( $caller, Catalog::current()->tools );
	}

	/**
	 * @param array<array-key, Tool> $tools
	 */
	public static function offers_any( Caller $caller, array $tools ): bool {
		foreach ( $tools as $tool ) {
			if ( self::offers( $caller, $tool ) ) {
				return true;
			}
		}
		return false;
	}

	/**
	 * Whether one of the tools is switched on for the caller's role, as internal or as released.
	 *
	 * @param array<array-key, Tool> $tools
	 */
	public static function enables_any( Caller $caller, array $tools ): bool {
		return [] !== array_filter( $tools, static fn ( Tool $tool ): bool => Exposure::Off !== $tool->exposure && self::has_role_for( $caller, $tool ) );
	}

	/**
	 * @return array<string, Credentials> The caller's own credentials, for each capability that they may use.
	 */
	public static function own_credentials( Caller $caller ): array {
		$own = [];
		foreach ( Catalog::current()->capabilities as $id => $capability ) {
			$credentials = $capability->user_credentials( $caller->user->ID );
			if ( [] !== $credentials->declared && self::enables_any( $caller, $capability->tools ) ) {
				$own[ $id ] = $credentials;
			}
		}
		return $own;
	}

	private static function why_unavailable( Caller $caller, Tool $tool ): ?string {
		$lacks_staff = ! Staff::existed() && Confirm::Staff === ApprovalRequest::needed_from( $tool, $caller->user->ID );
		return Availability::why_unavailable( $tool ) ?? ( $lacks_staff ? __( 'Staff must confirm its calls, but nobody is staff.', 'selu-bridge' ) : null );
	}

	private static function error_code( Tool $tool ): string {
		return match ( true ) {
			$tool->is_held()                                        => 'stale_pin',
			[] !== $tool->capability->site_credentials()->missing() => 'missing_credential',
			default                                                 => 'unavailable',
		};
	}

	private static function has_role_for( Caller $caller, Tool $tool ): bool {
		return [] !== array_intersect( $tool->roles, $caller->roles ) || self::is_open_to_visitors( $caller, $tool );
	}

	/**
	 * This holds for a user in the chat too, so that signing in takes no tool away.
	 */
	private static function is_open_to_visitors( Caller $caller, Tool $tool ): bool {
		return Channel::Assistant === $caller->channel && AssistantUse::Visitors === AssistantUse::of( $tool );
	}

	private static function refusal( string $message, Tool $tool ): Failure {
		return new Failure( 'forbidden', sprintf( $message, $tool->ability ), 403 );
	}
}
