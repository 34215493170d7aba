<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

use SeluBridge\Approvals\Approval;
use SeluBridge\Catalog\Admission;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Confirm;
use SeluBridge\Catalog\Exposure;
use SeluBridge\Catalog\Tool;
use SeluBridge\Credentials\Credentials;
use SeluBridge\Failure;
use SeluBridge\Site;

/**
 * Decides who may run a tool. Every route asks here, and nothing here calls the sidecar.
 */
final class Gate {
	/**
	 * @param bool|null $is_external For a call that was made earlier than this request.
	 * @throws Failure If the current user may not run the tool from where the call comes.
	 */
	public static function admit( Tool $tool, ?bool $is_external = null ): void {
		if ( ! is_user_logged_in() ) {
			/* translators: %s: An ability's name. */
			throw self::refusal( __( '%s runs only for a logged-in user.', 'selu-bridge' ), $tool );
		}
		if ( Exposure::Off === $tool->exposure ) {
			/* translators: %s: An ability's name. */
			throw self::refusal( __( '%s is switched off on this site.', 'selu-bridge' ), $tool );
		}
		if ( Exposure::Released !== $tool->exposure && ( $is_external ?? Origin::is_external() ) ) {
			/* translators: %s: An ability's name. */
			throw self::refusal( __( '%s is internal to this site. Only an administrator can release it to agents and other outside callers.', 'selu-bridge' ), $tool );
		}
		if ( ! self::has_role_for( $tool ) ) {
			/* translators: %s: An ability's name. */
			throw self::refusal( __( 'Your role is not allowed to use %s. Only an administrator can change that.', 'selu-bridge' ), $tool );
		}
		$objection = self::objection( $tool );
		if ( null !== $objection ) {
			/* translators: 1: An ability's name, 2: The reason. */
			$message = sprintf( __( '%1$s is not available. %2$s', 'selu-bridge' ), $tool->ability, $objection );
			throw new Failure( self::reason( $tool ), $message, 409 );
		}
		Site::check_address();
		// Last, so that another plugin can refuse more but never allow more.
		$refusal = apply_filters( 'selu_bridge_refusal', null, $tool->ability, get_current_user_id() );
		if ( is_string( $refusal ) ) {
			throw new Failure( 'forbidden', $refusal, 403 );
		}
	}

	/**
	 * Whether the current user's agent is shown the tool.
	 */
	public static function offers( Tool $tool ): bool {
		if ( GetCall::ABILITY !== $tool->ability ) {
			return Exposure::Released === $tool->exposure && self::has_role_for( $tool ) && null === self::objection( $tool );
		}
		return self::offers_any( Catalog::current()->tools );
	}

	/**
	 * @param array<array-key, Tool> $tools
	 */
	public static function offers_any( array $tools ): bool {
		foreach ( $tools as $tool ) {
			if ( self::offers( $tool ) ) {
				return true;
			}
		}
		return false;
	}

	/**
	 * Whether the current user may run the tool from anywhere at all.
	 */
	public static function could_admit( Tool $tool ): bool {
		return Exposure::Off !== $tool->exposure && self::has_role_for( $tool );
	}

	/**
	 * @return list<string>
	 */
	public static function current_roles(): array {
		// A network's administrators need have no role on the site itself.
		$implied = is_multisite() && is_super_admin() ? [ 'administrator' ] : [];
		return array_values( array_unique( [ ...wp_get_current_user()->roles, ...$implied ] ) );
	}

	private static function objection( Tool $tool ): ?string {
		$lacks_staff = ! Admission::had_staff() && Confirm::Staff === Approval::needed_from( $tool, get_current_user_id() );
		return Admission::objection( $tool ) ?? ( $lacks_staff ? __( 'Staff must confirm its calls, but nobody is staff.', 'selu-bridge' ) : null );
	}

	private static function reason( Tool $tool ): string {
		return match ( true ) {
			$tool->is_held()                                             => 'stale_pin',
			[] !== Credentials::of_site( $tool->capability )->missing() => 'missing_credential',
			default                                                      => 'unavailable',
		};
	}

	private static function has_role_for( Tool $tool ): bool {
		return [] !== array_intersect( $tool->roles, self::current_roles() );
	}

	private static function refusal( string $message, Tool $tool ): Failure {
		return new Failure( 'forbidden', sprintf( $message, $tool->ability ), rest_authorization_required_code() );
	}
}
