<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Shared;

use SeluBridge\Admin\Ui\Assets;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Health\ConnectionTest;
use SeluBridge\Health\Discovery;
use SeluBridge\Json;
use SeluBridge\Mcp\Adapter;
use SeluBridge\OAuth\Addresses;
use SeluBridge\Support\Urls;

/**
 * The button that runs the connection test, and the place for its findings.
 */
final class TestButton {
	/**
	 * @param string|null $authorization The header for a new password, which is then tried too.
	 */
	public static function render( ?string $authorization = null ): void {
		Assets::enqueue_script( 'connection-test', [ 'wp-api-fetch' ] );
		$login = null === $authorization ? [ 'data-url' => rest_url( Urls::REST_NAMESPACE ) ] : [ 'data-login' => $authorization, 'data-url' => rest_url( Adapter::is_usable() ? Adapter::ROUTE : Urls::REST_NAMESPACE . '/tools' ) ];
		Text::heading( __( 'Connection test', 'selu-bridge' ) );
		echo '<p><button type="button" class="button"';
		Fields::attributes( $login + [ 'data-test' => Urls::REST_NAMESPACE . ConnectionTest::ROUTE, 'data-probe' => 'Basic ' . base64_encode( ConnectionTest::PROBE . ':' . ConnectionTest::PROBE ) ] );
		Fields::attributes( Adapter::is_usable() ? [ 'data-mcp' => '' ] : [] );
		Fields::attributes( Addresses::are_usable() ? [ 'data-discovery' => Json::encode( Discovery::probes() ) ] : [] );
		printf( '>%s</button></p><div id="selu-bridge-findings" class="selu-bridge-prose" role="status"></div>', esc_html__( 'Test the connection', 'selu-bridge' ) );
	}
}
