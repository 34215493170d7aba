<?php

declare( strict_types=1 );

namespace SeluBridge\Health;

use SeluBridge\Auth\SignIn;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Tool;
use SeluBridge\Mcp\Adapter;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Sidecar\Management;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Urls;

use const SeluBridge\VERSION;

/**
 * Our tests and debug information under Tools → Site Health.
 */
final class SiteHealth {
	public const SIDECAR_ROUTE = '/health/sidecar';

	/**
	 * @param array{direct?: array<string, mixed>, async?: array<string, mixed>} $tests
	 * @return array<string, mixed>
	 */
	public static function add_tests( array $tests ): array {
		$agents = [ AdminPage::Agents->url(), __( 'Connect an agent', 'selu-bridge' ) ];
		$checks = [
			'selu_bridge_adapter'      => [ Checks::adapter( ... ), AdminPage::Overview->url(), __( 'Overview', 'selu-bridge' ) ],
			'selu_bridge_logins'       => [ Checks::passwords( ... ), ...$agents ],
			'selu_bridge_passwords'    => [ UnrestrictedPasswords::check( ... ), ...$agents ],
		];
		foreach ( Checks::tools() as $finding ) {
			$checks['selu_bridge_tools'] = [ static fn (): Finding => $finding, AdminPage::Tools->url(), __( 'Tools', 'selu-bridge' ) ];
		}
		foreach ( Checks::operation() as $number => $finding ) {
			$link = '' === $finding->url ? [ AdminPage::Overview->url(), __( 'Overview', 'selu-bridge' ) ] : [ $finding->url, __( 'Show the details', 'selu-bridge' ) ];

			$checks[ "selu_bridge_operation_{$number}" ] = [ static fn (): Finding => $finding, ...$link ];
		}
		if ( SignIn::is_set( 'sign_in' ) ) {
			$checks['selu_bridge_sign_in'] = [ SignInChecks::summary( ... ), AdminPage::SignIn->url(), AdminPage::SignIn->title() ];
		}
		foreach ( $checks as $test => [ $check, $url, $action ] ) {
			$tests['direct'][ $test ] = [ 'label' => 'Selu Bridge', 'test' => static fn (): array => $check()->for_site_health( $test, $url, $action ) ];
		}
		$tests['async']['selu_bridge_sidecar'] = [
			'label'             => 'Selu Bridge',
			'test'              => rest_url( Urls::REST_NAMESPACE . self::SIDECAR_ROUTE ),
			'has_rest'          => true,
			'async_direct_test' => self::test_sidecar( ... ),
		];
		return $tests;
	}

	/**
	 * Adds our section to Site Health's Info tab. People paste it in public, so the copied text omits the sidecar's
	 * address.
	 *
	 * @param array<string, mixed> $sections
	 * @return array<string, mixed>
	 */
	public static function add_information( array $sections ): array {
		$catalog   = Catalog::current();
		$status    = Failure::caught( Management::status( ... ) );
		$exposures = array_count_values( array_map( static fn ( Tool $tool ): string => $tool->exposure->label(), $catalog->tools ) );
		$counted   = static fn ( string $label, int $count ): string => "{$label}: {$count}";
		$synced_at = $catalog->stored['synced_at'] ?? null;
		$none      = __( 'None', 'selu-bridge' );
		$fields    = [
			'version'      => [ 'label' => __( 'Version', 'selu-bridge' ), 'value' => VERSION ],
			'address'      => [ 'label' => __( 'Address', 'selu-bridge' ), 'value' => Connection::current()->url, 'private' => true ],
			'sidecar'      => is_wp_error( $status )
				? [ 'label' => __( 'Sidecar', 'selu-bridge' ), 'value' => $status->get_error_message(), 'debug' => $status->get_error_code() ]
				: [ 'label' => __( 'Sidecar', 'selu-bridge' ), 'value' => "{$status['version']}, {$status['runtime']['name']}" ],
			'adapter'      => [ 'label' => 'MCP Adapter', 'value' => Adapter::version() ?? $none ],
			'synced'       => [ 'label' => __( 'Last sync', 'selu-bridge' ), 'value' => null === $synced_at ? $none : wp_date( 'Y-m-d H:i:s', $synced_at ) ],
			'capabilities' => [ 'label' => __( 'Capabilities', 'selu-bridge' ), 'value' => implode( ', ', array_keys( $catalog->capabilities ) ) ],
			'tools'        => [ 'label' => __( 'Tools', 'selu-bridge' ), 'value' => implode( ', ', array_map( $counted, array_keys( $exposures ), $exposures ) ) ],
		];
		return $sections + [ 'selu-bridge' => [ 'label' => 'Selu Bridge', 'fields' => $fields ] ];
	}

	/**
	 * One test for the sidecar and its backups, so that the page asks it once. The worst finding is its title.
	 *
	 * @return array<string, mixed>
	 */
	public static function test_sidecar(): array {
		$findings = Finding::worst_first( Checks::sidecar() );
		$test     = $findings[0]->for_site_health( 'selu_bridge_sidecar', AdminPage::Overview->url(), __( 'Overview', 'selu-bridge' ) );
		$more     = array_map( static fn ( Finding $finding ): string => sprintf( '<p><strong>%s</strong><br>%s</p>', esc_textarea( $finding->label ), esc_textarea( $finding->advice ) ), array_slice( $findings, 1 ) );
		return [ 'description' => (string) $test['description'] . implode( '', $more ) ] + $test;
	}
}
