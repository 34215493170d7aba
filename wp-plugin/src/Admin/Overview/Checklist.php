<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Overview;

use SeluBridge\Accounts\Customers;
use SeluBridge\Admin\Shared\SyncButton;
use SeluBridge\Auth\AgentPassword;
use SeluBridge\Auth\SignIn;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Tool;
use SeluBridge\Health\Checks;
use SeluBridge\Health\Finding;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Mcp\Adapter;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Failure;

/**
 * The steps from a new installation to an agent's first call.
 *
 * @phpstan-type Step array{done: bool, title: string, text: string, url: string, button: string}
 */
final class Checklist {
	public static function render( Finding $sidecar ): void {
		$has_next = false;
		echo '<ol class="selu-bridge-checklist">';
		foreach ( [ self::sidecar( $sidecar ), self::adapter(), self::tools(), self::agent(), self::first_call(), self::sign_in() ] as $step ) {
			printf(
				'<li class="%s"><div><h2>%s<span class="screen-reader-text"> %s</span></h2><p>%s</p></div><a class="button %s" href="%s">%s</a></li>',
				esc_attr( $step['done'] ? 'is-done' : '' ),
				esc_html( $step['title'] ),
				esc_html( $step['done'] ? __( '(done)', 'selu-bridge' ) : __( '(to do)', 'selu-bridge' ) ),
				esc_textarea( $step['text'] ),
				esc_attr( $step['done'] || $has_next ? '' : 'button-primary' ),
				esc_url( $step['url'] ),
				esc_html( $step['button'] )
			);
			$has_next = $has_next || ! $step['done'];
		}
		echo '</ol>';
	}

	/**
	 * @return Step
	 */
	private static function sidecar( Finding $finding ): array {
		$is_set  = Connection::current()->is_set();
		$is_down = 'critical' === $finding->status;
		return [
			'done'   => $is_set && ! $is_down,
			'title'  => __( 'Connect the sidecar', 'selu-bridge' ),
			'text'   => match ( true ) {
				$is_down => __( 'It is not working. See above for what to do.', 'selu-bridge' ),
				$is_set  => SyncButton::summary( Catalog::current() ),
				default  => __( 'The sidecar is the program that runs the tools. Whoever set it up gives you one line to paste.', 'selu-bridge' ),
			},
			'url'    => AdminPage::Settings->url(),
			'button' => $is_set ? __( 'Settings', 'selu-bridge' ) : __( 'Connect', 'selu-bridge' ),
		];
	}

	/**
	 * @return Step
	 */
	private static function adapter(): array {
		$is_installed = array_key_exists( 'mcp-adapter/mcp-adapter.php', get_plugins() );
		return [
			'done'   => Adapter::is_usable(),
			'title'  => __( 'Install the MCP Adapter', 'selu-bridge' ),
			'text'   => match ( true ) {
				/* translators: %s: A version number. */
				Adapter::is_usable()       => sprintf( __( 'Version %s is active.', 'selu-bridge' ), (string) Adapter::version() ),
				null !== Adapter::version() => Checks::adapter()->advice,
				$is_installed              => __( 'It is installed, but not active.', 'selu-bridge' ),
				default                    => __( 'This official WordPress plugin gives agents an address on your site to connect to.', 'selu-bridge' ),
			},
			'url'    => $is_installed || Adapter::is_usable() ? admin_url( 'plugins.php?s=mcp' ) : network_admin_url( 'plugin-install.php?tab=search&s=mcp-adapter' ),
			'button' => $is_installed || Adapter::is_usable() ? __( 'Plugins', 'selu-bridge' ) : __( 'Find the plugin', 'selu-bridge' ),
		];
	}

	/**
	 * @return Step
	 */
	private static function tools(): array {
		$count = count( Tool::released( Catalog::current()->tools ) );
		return [
			'done'   => $count > 0,
			'title'  => __( 'Choose tools', 'selu-bridge' ),
			'text'   => $count > 0
				/* translators: %s: A number of tools. */
				? sprintf( _n( '%s tool is released.', '%s tools are released.', $count, 'selu-bridge' ), number_format_i18n( $count ) )
				: __( 'Agents see nothing until you release it.', 'selu-bridge' ),
			'url'    => AdminPage::Tools->url(),
			'button' => __( 'Tools', 'selu-bridge' ),
		];
	}

	/**
	 * @return Step
	 */
	private static function agent(): array {
		return [
			'done'   => AgentPassword::any_issued() || self::has_call(),
			'title'  => __( 'Connect an agent', 'selu-bridge' ),
			'text'   => __( 'Make a password for it, and copy a ready configuration.', 'selu-bridge' ),
			'url'    => AdminPage::Agents->url(),
			'button' => __( 'Connect an agent', 'selu-bridge' ),
		];
	}

	/**
	 * @return Step
	 */
	private static function first_call(): array {
		return [
			'done'   => self::has_call(),
			'title'  => __( 'See the first call', 'selu-bridge' ),
			'text'   => __( 'Ask your agent for something. Each of its calls is recorded.', 'selu-bridge' ),
			'url'    => AdminPage::Activity->url(),
			'button' => __( 'Activity', 'selu-bridge' ),
		];
	}

	/**
	 * @return Step
	 */
	private static function sign_in(): array {
		return [
			'done'   => SignIn::is_on(),
			'title'  => __( 'Let customers connect their own agents', 'selu-bridge' ),
			'text'   => match ( true ) {
				! SignIn::is_on()        => __( 'If you want that, switch on sign-in, and accounts for new customers. They then need only your address.', 'selu-bridge' ),
				Customers::may_sign_up() => __( 'Sign-in is on, and new customers get an account.', 'selu-bridge' ),
				default                  => __( 'Sign-in is on for those who have an account. You can also switch on accounts for new customers.', 'selu-bridge' ),
			},
			'url'    => AdminPage::SignIn->url(),
			'button' => AdminPage::SignIn->title(),
		];
	}

	private static function has_call(): bool {
		return [] !== Catalog::current()->stored && true === Failure::caught( Ledger::has_agent_call( ... ) );
	}
}
