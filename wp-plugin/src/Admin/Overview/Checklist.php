<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Overview;

use SeluBridge\Accounts\Customers;
use SeluBridge\Admin\Capabilities\SettingField;
use SeluBridge\Admin\Shared\BlockPage;
use SeluBridge\Admin\Shared\SyncButton;
use SeluBridge\Auth\AgentPassword;
use SeluBridge\Auth\SignIn;
use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Tool;
use SeluBridge\Health\Checks;
use SeluBridge\Health\Finding;
use SeluBridge\Ledger\Ledger;
use SeluBridge\Mcp\Adapter;
use SeluBridge\Pages\AssistantBlock;
use SeluBridge\Pages\ConnectBlock;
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
		$ways  = [ self::agent(), self::sign_in(), self::chat() ];
		$steps = array_filter( [ self::sidecar( $sidecar ), self::time_zone(), self::settings(), self::adapter(), self::tools(), ...$ways, self::first_call() ] );
		// One way to reach the tools is enough.
		$skipped = in_array( true, array_column( $ways, 'done' ), true ) ? $ways : [];
		$next    = array_key_first( array_filter( $steps, static fn ( array $step ): bool => ! $step['done'] && ! in_array( $step, $skipped, true ) ) );
		echo '<ol class="selu-bridge-checklist">';
		foreach ( $steps as $index => $step ) {
			printf(
				'<li class="%s"><div><h2>%s<span class="screen-reader-text"> %s</span></h2><p>%s</p></div><a class="button %s" href="%s">%s</a></li>',
				esc_attr( $step['done'] ? 'is-done' : '' ),
				esc_html( $step['title'] ),
				esc_html( $step['done'] ? __( '(done)', 'selu-bridge' ) : __( '(to do)', 'selu-bridge' ) ),
				esc_textarea( $step['text'] ),
				esc_attr( $index === $next ? 'button-primary' : '' ),
				esc_url( $step['url'] ),
				esc_html( $step['button'] )
			);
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
	 * @return Step|null Null once the site has a named zone. A new WordPress has only an offset.
	 */
	private static function time_zone(): ?array {
		return '' !== get_option( 'timezone_string', '' ) ? null : [
			'done'   => false,
			'title'  => __( 'Choose your time zone', 'selu-bridge' ),
			/* translators: %s: An offset such as +01:00. */
			'text'   => sprintf( __( 'Tools get the site’s, which is UTC%s all year. Choose a city, or their times and calendar files may be hours off.', 'selu-bridge' ), wp_timezone_string() ),
			'url'    => admin_url( 'options-general.php#timezone_string' ),
			'button' => __( 'Time zone', 'selu-bridge' ),
		];
	}

	/**
	 * @return Step|null For the first capability whose settings nobody has saved. Null if none has settings.
	 */
	private static function settings(): ?array {
		$all        = array_filter( Catalog::current()->capabilities, static fn ( Capability $one ): bool => [] !== $one->definition->settings );
		$unsaved    = array_filter( $all, static fn ( Capability $one ): bool => ! array_key_exists( 'settings', $one->chosen ) );
		$definition = ( array_values( $unsaved + $all )[0] ?? null )?->definition;
		if ( null === $definition ) {
			return null;
		}
		$first = array_slice( array_keys( $definition->settings ), 0, 3 );
		$names = array_map( static fn ( int|string $name ): string => ( new SettingField( $definition, $name ) )->input->label, $first );
		return [
			'done'   => [] === $unsaved,
			'title'  => __( 'Enter your own settings', 'selu-bridge' ),
			'text'   => [] === $unsaved
				? __( 'They are saved. Each capability has its own, under Capabilities.', 'selu-bridge' )
				/* translators: 1: A capability's label, 2: A list of its settings. */
				: sprintf( __( '“%1$s” still has its defaults. Check and save them: %2$s', 'selu-bridge' ), $definition->label, implode( ', ', $names ) . ( count( $definition->settings ) > count( $first ) ? ', …' : '' ) ),
			'url'    => AdminPage::Capabilities->url( [ 'capability' => $definition->id, 'tab' => 'settings' ] ),
			'button' => __( 'Edit settings', 'selu-bridge' ),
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
			'text'   => __( 'For an agent of your own, make a password and copy a ready configuration. Customers need none.', 'selu-bridge' ),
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
			'text'   => __( 'Ask an agent or the chat for something. Each call is recorded.', 'selu-bridge' ),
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
			} . ( SignIn::is_on() ? self::missing_page( ConnectBlock::NAME ) : '' ),
			'url'    => AdminPage::SignIn->url(),
			'button' => AdminPage::SignIn->title(),
		];
	}

	/**
	 * @return Step
	 */
	private static function chat(): array {
		$is_live = null === AssistantBlock::why_not_live();
		return [
			'done'   => $is_live,
			'title'  => __( 'Put a chat on your page', 'selu-bridge' ),
			'text'   => $is_live
				? __( 'The assistant is live.', 'selu-bridge' ) . self::missing_page( AssistantBlock::NAME )
				: __( 'If you want that, choose a model and its tools. It serves customers who have no agent.', 'selu-bridge' ),
			'url'    => AdminPage::Assistant->url(),
			'button' => AdminPage::Assistant->title(),
		];
	}

	/**
	 * Only a remark, because the block may be in a template or a post.
	 */
	private static function missing_page( string $block ): string {
		return 0 === BlockPage::find( $block, [ 'publish' ] ) ? ' ' . __( 'No published page has its block yet.', 'selu-bridge' ) : '';
	}

	private static function has_call(): bool {
		return [] !== Catalog::current()->stored && true === Failure::caught( Ledger::has_agent_call( ... ) );
	}
}
