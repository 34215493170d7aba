<?php
/**
 * All of the plugin's wiring. Nothing here loads a class or reads an option on a front-end page.
 */

declare( strict_types=1 );

namespace SeluBridge;

defined( 'ABSPATH' ) || exit;

foreach ( [ 'wp_abilities_api_categories_init', 'admin_init', 'selu_bridge_upkeep', 'selu_bridge_check' ] as $first_use ) {
	add_action( $first_use, [ Lifecycle\Upgrade::class, 'run' ], 0 );
}

// Late, so that a name which another plugin uses stays with that plugin.
add_action( 'wp_abilities_api_categories_init', [ Abilities\Registrar::class, 'register_categories' ], 1000 );
add_action( 'wp_abilities_api_init', [ Abilities\Registrar::class, 'register_abilities' ], 1000 );

add_filter( 'rest_pre_dispatch', [ Abilities\OversizedCalls::class, 'refuse' ], PHP_INT_MIN, 3 );
add_filter( 'rest_pre_dispatch', [ Abilities\RunRoute::class, 'remember_query' ], 10, 3 );
add_filter( 'rest_request_before_callbacks', [ Abilities\RunRoute::class, 'undo_coercion' ], 0, 3 );
add_action( 'wp_after_execute_ability', [ Abilities\ExactJsonOutput::class, 'watch' ], 10, 3 );
add_filter( 'rest_request_before_callbacks', [ Abilities\CurrentRequest::class, 'enter_request' ], 0, 3 );
add_filter( 'rest_request_before_callbacks', [ Abilities\EarlyRefusals::class, 'inspect_request' ], 1, 3 );
add_filter( 'rest_request_after_callbacks', [ Abilities\EarlyRefusals::class, 'explain' ] );
add_filter( 'rest_request_after_callbacks', [ Abilities\CurrentRequest::class, 'leave_request' ], PHP_INT_MAX );
add_filter( 'rest_post_dispatch', [ Abilities\EarlyRefusals::class, 'add_retry_time' ] );

add_action( 'rest_api_init', [ Rest\Router::class, 'begin' ] );
add_filter( 'rest_pre_dispatch', [ Rest\Router::class, 'before_dispatch' ], PHP_INT_MIN, 3 );

add_action( 'mcp_adapter_init', [ Mcp\DefaultServer::class, 'skip_if_unused' ], 0 );
add_action( 'mcp_adapter_init', [ Mcp\Adapter::class, 'create_server' ] );
add_filter( 'mcp_adapter_tool_name', [ Mcp\Adapter::class, 'name_tool' ], 10, 2 );
add_filter( 'mcp_adapter_tools_list', [ Mcp\Adapter::class, 'filter_list' ] );
add_filter( 'mcp_adapter_tool_call_result', [ Mcp\DefaultServer::class, 'filter_discovery' ], 10, 3 );
add_filter( 'mcp_adapter_pre_tool_call', [ Abilities\CurrentRequest::class, 'enter_mcp' ], 0 );
add_filter( 'mcp_adapter_pre_resource_read', [ Abilities\CurrentRequest::class, 'enter_mcp' ], 0 );
add_filter( 'mcp_adapter_pre_prompt_get', [ Abilities\CurrentRequest::class, 'enter_mcp' ], 0 );

add_action( 'cli_init', [ Cli\Commands::class, 'register' ] );

add_action( 'admin_menu', [ Admin\Menu::class, 'register' ] );
add_filter( 'set-screen-option', [ Admin\Menu::class, 'save_page_length' ], 10, 3 );
add_action( 'admin_notices', [ Admin\Alerts::class, 'render' ] );
add_action( 'show_user_profile', [ Admin\Shared\CredentialFields::class, 'render_on_profile' ] );
add_action( 'personal_options_update', [ Admin\Shared\CredentialFields::class, 'save_from_profile' ] );
add_filter( 'plugin_action_links_' . plugin_basename( PLUGIN_FILE ), [ Admin\Menu::class, 'add_plugin_link' ] );

// The pages that people see outside wp-admin, by their action in wp-login.php.
foreach ( [ 'approve', 'sign_in', 'consent', 'agents' ] as $page_name ) {
	add_action( "login_form_selu_bridge_{$page_name}", [ Lifecycle\Upgrade::class, 'run' ], 0 );
}
// They are at WordPress's address, whose host may differ from the site's.
add_filter( 'allowed_redirect_hosts', static fn ( mixed $hosts ): array => array_merge( (array) $hosts, [ wp_parse_url( site_url(), PHP_URL_HOST ) ] ) );
add_action( 'login_form_selu_bridge_approve', [ Admin\Approvals\ApprovalPage::class, 'handle' ] );
add_action( 'login_form_selu_bridge_sign_in', [ Pages\SignInPage::class, 'handle' ] );
add_action( 'login_form_selu_bridge_consent', [ Pages\ConsentPage::class, 'handle' ] );
add_action( 'login_form_selu_bridge_agents', [ Pages\OwnAgents::class, 'handle' ] );

add_action(
	'init',
	static function (): void {
		$block = [
			'api_version' => 3,
			'supports'    => [ 'html' => false, 'multiple' => false, 'align' => [ 'wide' ], 'color' => [ 'link' => true ], 'spacing' => [ 'margin' => true, 'padding' => true ] ],
		];
		// @mago-ignore lint:prefer-first-class-callable That would load the class on every page.
		register_block_type( 'selu-bridge/connect', $block + [ 'render_callback' => static fn (): string => Pages\ConnectBlock::render() ] );
		// @mago-ignore lint:prefer-first-class-callable The same.
		register_block_type( 'selu-bridge/assistant', $block + [ 'render_callback' => static fn (): string => Pages\AssistantBlock::render() ] );
	}
);
add_action( 'enqueue_block_editor_assets', [ Pages\BlockEditor::class, 'add_blocks' ] );
add_action( 'enqueue_block_assets', static fn () => is_admin() ? Pages\BlockEditor::add_styles() : null );
add_action( 'wp_ajax_selu_bridge_chat', [ Pages\ChatEndpoint::class, 'handle' ] );
add_action( 'wp_ajax_nopriv_selu_bridge_chat', [ Pages\ChatEndpoint::class, 'handle' ] );

// Before WordPress serves the REST API, under whose base these addresses lie.
// @mago-ignore lint:validated-sanitized-input It is only matched.
add_action( 'parse_request', static fn () => 1 === preg_match( '~/selu-bridge/oauth/|^/\.well-known/o~', $_SERVER['REQUEST_URI'] ?? '' ) ? OAuth\Endpoints::serve() : null, 1 );
add_action( 'rest_api_init', [ OAuth\Challenge::class, 'watch' ] );
( static function (): void {
	// Apache's PHP module keeps a bearer token out of $_SERVER.
	$headers = function_exists( 'getallheaders' ) ? getallheaders() : false;
	// @mago-ignore lint:validated-sanitized-input The pattern is the check.
	foreach ( [ $_SERVER['HTTP_AUTHORIZATION'] ?? '', $_SERVER['REDIRECT_HTTP_AUTHORIZATION'] ?? '', array_change_key_case( false === $headers ? [] : $headers )['authorization'] ?? '' ] as $header ) {
		$found = [];
		if ( 1 === preg_match( '/^(?i:Bearer) +(selu_at_\S*)/', (string) $header, $found ) ) {
			Auth\AccessToken::receive( $found[1] );
		}
	}
} )();

add_action( 'profile_update', static fn ( mixed $id, mixed $before = null ) => $before instanceof \WP_User && ( new \WP_User( (int) $id ) )->user_email !== $before->user_email ? Accounts\AddressChange::note( $before ) : null, 10, 2 );
add_filter( 'wp_authenticate_user', [ Auth\AgentAccounts::class, 'refuse_browser_login' ] );
if ( array_key_exists( 'PHP_AUTH_PW', $_SERVER ) ) {
	// Just before WordPress tries the password as an ordinary one.
	add_filter( 'determine_current_user', [ Auth\AgentPassword::class, 'authenticate' ], 19 );
}
// Closures, so that a page which uses no application password loads no class.
add_filter( 'get_user_metadata', static fn ( mixed $found, mixed $user, mixed $key ): mixed => $found ?? ( '_application_passwords' === $key ? Auth\PasswordList::read( (int) $user ) : null ), PHP_INT_MAX, 3 );
add_filter( 'update_user_metadata', static fn ( mixed $done, mixed $user, mixed $key, mixed $list ): mixed => $done ?? ( '_application_passwords' === $key ? Auth\PasswordList::write( (int) $user, $list ) : null ), PHP_INT_MAX, 4 );

add_filter( 'site_status_tests', [ Health\SiteHealth::class, 'add_tests' ] );
add_filter( 'debug_information', [ Health\SiteHealth::class, 'add_information' ] );

add_action( 'selu_bridge_options_changed', [ Calls\Revocations::class, 'after_option_change' ] );
add_action( 'wp_delete_application_password', [ Calls\Revocations::class, 'after_password_removal' ] );
add_action( 'selu_bridge_connection_ended', [ Calls\Revocations::class, 'after_change' ] );
add_action( 'remove_user_role', [ Calls\Revocations::class, 'after_change' ] );
add_action( is_multisite() ? 'remove_user_from_blog' : 'deleted_user', [ Calls\PersonalData::class, 'list_for_erasure' ] );
add_action( is_multisite() ? 'remove_user_from_blog' : 'deleted_user', [ Calls\Revocations::class, 'after_user_removal' ] );
add_action( is_multisite() ? 'remove_user_from_blog' : 'deleted_user', [ Assistant\OwnChats::class, 'after_user_removal' ] );
foreach ( [ 'updated_user_meta', 'deleted_user_meta' ] as $meta_change ) {
	add_action(
		$meta_change,
		static fn ( mixed $_id, mixed $_user, mixed $key ) => str_contains( (string) $key, 'selu_bridge_credential_' ) ? Calls\Revocations::after_change() : null,
		10,
		3
	);
}
add_action( 'selu_bridge_revocations', [ Calls\Revocations::class, 'apply' ] );
register_deactivation_hook( PLUGIN_FILE, [ Calls\Revocations::class, 'on_deactivation' ] );

add_action( 'selu_bridge_upkeep', [ Calls\Revocations::class, 'apply' ] );
add_action( 'selu_bridge_upkeep', [ Calls\Upkeep::class, 'run' ] );
register_activation_hook( PLUGIN_FILE, [ Ledger\Table::class, 'install' ] );
add_filter( 'wpmu_drop_tables', [ Support\Sql::class, 'add_tables' ] );
register_deactivation_hook( PLUGIN_FILE, [ Ledger\Retention::class, 'unschedule' ] );

// Not translated, because WordPress can ask for it before translations may be loaded.
add_filter( 'cron_schedules', static fn ( mixed $schedules ): array => (array) $schedules + [ 'selu_bridge_minute' => [ 'interval' => 60, 'display' => 'Every minute' ] ] );
// An update of the plugin runs none of our hooks, so the hourly event and wp-admin add the check too.
foreach ( [ 'selu_bridge_synced', 'selu_bridge_upkeep', 'admin_init', 'activate_' . plugin_basename( PLUGIN_FILE ) ] as $occasion ) {
	add_action( $occasion, [ Lifecycle\Schedule::class, 'add' ] );
}
register_deactivation_hook( PLUGIN_FILE, [ Lifecycle\Schedule::class, 'on_deactivation' ] );
add_action( 'selu_bridge_check', [ Health\Monitor::class, 'run' ] );
add_action( 'selu_bridge_recheck', [ Health\Monitor::class, 'run' ] );
add_action( 'selu_bridge_check_needed', [ Health\Monitor::class, 'check_later' ] );

add_filter( 'wp_privacy_personal_data_exporters', [ Admin\Privacy::class, 'add_exporter' ] );
add_filter( 'wp_privacy_personal_data_exporters', [ Admin\CapabilityPrivacy::class, 'add_exporters' ] );
// Capabilities come first, because our own eraser removes the user's containers and caches.
add_filter( 'wp_privacy_personal_data_erasers', [ Admin\CapabilityPrivacy::class, 'add_erasers' ] );
add_filter( 'wp_privacy_personal_data_erasers', [ Admin\Privacy::class, 'add_eraser' ] );

// Administrators are staff unless their role or account says otherwise.
add_filter(
	'user_has_cap',
	static fn ( array $held ): array => ( $held['manage_options'] ?? false ) ? $held + [ 'selu_bridge_staff' => true ] : $held
);
// WooCommerce otherwise keeps those who can't edit posts out of wp-admin.
add_filter( 'woocommerce_prevent_admin_access', static fn ( mixed $prevent ): mixed => current_user_can( 'selu_bridge_staff' ) ? false : $prevent );
