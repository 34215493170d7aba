<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Views;

use SeluBridge\Abilities\Registrar;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Auth\Caller;
use SeluBridge\Auth\Channel;
use SeluBridge\Calls\Gate;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Confirm;
use SeluBridge\Catalog\Tool;
use SeluBridge\Catalog\View;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Readable;
use WP_Error;

/**
 * Runs a view's tools as the current user, through the same ability and gate as any other call.
 */
final class Runner {
	/**
	 * Whether the gate would let the current user run it.
	 */
	public static function may_run( Tool $tool ): bool {
		return ! Failure::caught( static fn () => Gate::authorize( Caller::logged_in( Channel::Php ), $tool ) ) instanceof WP_Error;
	}

	/**
	 * Opens the page anew if reading it has found the capability changed, and has synced its new views. A page that
	 * shows a submitted form stays, so that nothing typed is lost.
	 */
	public static function reload_if_outdated( Place $place, ?Form $sent ): void {
		$before = $place->view->capability;
		$now    = Catalog::current()->capabilities[ $before->definition->id ] ?? $before;
		if ( null === $sent && $now !== $before && $now->fingerprint() !== $before->fingerprint() && [] !== View::all( $now ) ) {
			wp_safe_redirect( $place->url() );
			exit;
		}
	}

	/**
	 * @throws Failure If there is nothing to show.
	 */
	public static function read( Place $place ): Result {
		$tool = $place->view->tool;
		if ( Confirm::None !== $tool->confirm ) {
			/* translators: %s: A tool's label. */
			throw Failure::invalid( sprintf( __( 'This screen cannot wait for approval each time it opens. An administrator must set “%s” to run at once, under Selu Bridge → Tools.', 'selu-bridge' ), $tool->definition->label ) );
		}
		$answer = self::run( $tool, $place->arguments() );
		return array_key_exists( 'result', $answer )
			? new Result( $place->view, $answer['result'] )
			: throw new Failure( 'timeout', __( 'The capability has not answered yet. Reload the page in a moment.', 'selu-bridge' ), 504 );
	}

	/**
	 * @param array<string, mixed> $arguments
	 * @return array<array-key, mixed>
	 * @throws Failure If the call was refused or failed.
	 */
	public static function run( Tool $tool, array $arguments ): array {
		$answer = Registrar::execute( $tool, $arguments );
		if ( ! $answer instanceof WP_Error ) {
			return (array) $answer;
		}
		$message = $answer->get_error_message();
		$is_on   = Gate::enables_any( Caller::logged_in( Channel::Php ), [ $tool ] ) && ( $tool->capability->is_granted() || $tool->is_held() );
		throw Failure::invalid(
			match ( true ) {
				! $is_on                                                => __( 'This is not switched on for you. An administrator can do that on this page.', 'selu-bridge' ),
				// The last line says only that the tool answered with this error.
				'selu_bridge_tool_error' === $answer->get_error_code() => Format::cut( (string) preg_replace( '/\n[^\n]*$/D', '', $message ) ),
				default                                                 => $message,
			}
		);
	}

	/**
	 * Stores the notice for an action's answer.
	 *
	 * @param array<array-key, mixed> $answer
	 */
	public static function report( array $answer ): void {
		$summary = Readable::members( $answer['result'] ?? null )['summary'] ?? null;
		$text    = is_string( $summary ) && '' !== trim( $summary ) ? Format::cut( $summary ) : __( 'Done.', 'selu-bridge' );
		match ( true ) {
			array_key_exists( 'pending', $answer ) => Notice::store( 'warning', __( 'This is still running. Do not repeat it; reload the page in a moment to see how it ended.', 'selu-bridge' ) ),
			array_key_exists( 'repeat', $answer )  => Notice::store( 'info', __( 'You did the same a moment ago, so nothing was done again. The answer then was:', 'selu-bridge' ) . "\n{$text}" ),
			default                                => Notice::store( 'success', $text ),
		};
	}
}
