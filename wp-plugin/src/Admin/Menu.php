<?php

declare( strict_types=1 );

namespace SeluBridge\Admin;

use SeluBridge\Admin\Activity\ActivityScreen;
use SeluBridge\Admin\Agents\AgentsScreen;
use SeluBridge\Admin\Approvals\ApprovalsScreen;
use SeluBridge\Admin\Assistant\AssistantScreen;
use SeluBridge\Admin\Capabilities\CapabilitiesScreen;
use SeluBridge\Admin\Configuration\ConfigurationScreen;
use SeluBridge\Admin\Console\ConsoleScreen;
use SeluBridge\Admin\Overview\OverviewScreen;
use SeluBridge\Admin\Packages\PackagesScreen;
use SeluBridge\Admin\Settings\SettingsScreen;
use SeluBridge\Admin\SignIn\SignInScreen;
use SeluBridge\Admin\Tools\ToolsScreen;
use SeluBridge\Admin\Ui\Screen;
use SeluBridge\Admin\Views\ViewMenu;
use SeluBridge\Support\AdminPage;

/**
 * Adds the plugin's screens to wp-admin's menu.
 */
final class Menu {
	public static function register(): void {
		$bubble = ApprovalsScreen::bubble();
		add_menu_page( 'Selu Bridge', "Selu Bridge{$bubble}", Screen::PERMISSION, AdminPage::Overview->value, icon_url: 'dashicons-hammer', position: 76 );
		$screens = [
			new OverviewScreen(),
			new ToolsScreen(),
			new CapabilitiesScreen(),
			new PackagesScreen(),
			new ConsoleScreen(),
			new ApprovalsScreen(),
			new ActivityScreen(),
			new AgentsScreen(),
			new SignInScreen(),
			new AssistantScreen(),
			new SettingsScreen(),
			new ConfigurationScreen(),
		];
		foreach ( $screens as $screen ) {
			$entry = esc_html( $screen::PAGE->title() ) . ( $screen instanceof ApprovalsScreen ? $bubble : '' );
			$hook  = add_submenu_page( AdminPage::Overview->value, $screen::PAGE->title(), $entry, $screen::PERMISSION, $screen::PAGE->value, $screen->show( ... ) );
			if ( false !== $hook ) {
				add_action( "load-{$hook}", $screen->load( ... ) );
			}
		}
		ViewMenu::register();
	}

	/**
	 * @param array<array-key, string> $links
	 * @return array<array-key, string>
	 */
	public static function add_plugin_link( array $links ): array {
		return [ 'manage' => sprintf( '<a href="%s">%s</a>', esc_url( AdminPage::Overview->url() ), esc_html__( 'Manage', 'selu-bridge' ) ) ] + $links;
	}

	/**
	 * WordPress saves a list's page length only if a plugin validates the screen option.
	 */
	public static function save_page_length( mixed $kept, string $option, mixed $value ): mixed {
		return 1 === preg_match( '/^selu_bridge_\w+_per_page$/D', $option ) ? max( 1, min( 500, (int) $value ) ) : $kept;
	}
}
