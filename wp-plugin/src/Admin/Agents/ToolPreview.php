<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Agents;

use SeluBridge\Abilities\Registrar;
use SeluBridge\Accounts\Membership;
use SeluBridge\Admin\Ui\Labels;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Admin\Ui\Values;
use SeluBridge\Auth\Caller;
use SeluBridge\Catalog\Tool;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Failure;
use WP_User;

/**
 * Shows the tools that one user's agent is offered.
 */
final class ToolPreview {
	private const MOST_TOOLS = 128;

	public static function member( string $login ): WP_User {
		$user = get_user_by( 'login', $login );
		return false !== $user && Membership::is_member( $user->ID )
			? $user
			/* translators: %s: A user's login. */
			: throw Failure::invalid( sprintf( __( 'This site has no user “%s”.', 'selu-bridge' ), $login ) );
	}

	public static function render( string $login ): void {
		$user  = self::member( $login );
		$tools = Registrar::offered_to( Caller::agent_of( $user ) );
		if ( [] === $tools ) {
			/* translators: 1: A user's login, 2: A list of roles. */
			$message = sprintf( __( 'The agent of %1$s sees no tool. Release one for their role: %2$s.', 'selu-bridge' ), $user->user_login, Labels::roles( $user->roles ) );
			Notice::next_step( $message, AdminPage::Tools->url(), __( 'Choose tools', 'selu-bridge' ) );
			return;
		}
		$tokens = array_sum( array_map( static fn ( Tool $tool ): int => $tool->tokens(), $tools ) );
		/* translators: 1: A user's login, 2: A number of tools, 3: A number of tokens. */
		$cost = _n( 'The agent of %1$s sees %2$s tool, at about %3$s tokens in each conversation.', 'The agent of %1$s sees %2$s tools, at about %3$s tokens in each conversation.', count( $tools ), 'selu-bridge' );
		Text::paragraph( sprintf( $cost, $user->user_login, number_format_i18n( count( $tools ) ), number_format_i18n( $tokens ) ) );
		if ( count( $tools ) > self::MOST_TOOLS ) {
			/* translators: %d: A number of tools. */
			Notice::inline( 'warning', sprintf( __( 'Some clients take no more than %d tools.', 'selu-bridge' ), self::MOST_TOOLS ) );
		}
		Values::table(
			[ __( 'Tool', 'selu-bridge' ), __( 'Description', 'selu-bridge' ), __( 'Tokens', 'selu-bridge' ) ],
			array_map( static fn ( Tool $tool ): array => [ $tool->definition->mcp_name, $tool->description(), number_format_i18n( $tool->tokens() ) ], $tools )
		);
	}
}
