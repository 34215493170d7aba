<?php
/**
 * Switches sign-in on, and prints an OAuth token and an agent password of the administrator.
 */

declare( strict_types=1 );

use SeluBridge\Auth\AccessToken;
use SeluBridge\Auth\AgentConnections;
use SeluBridge\Auth\AgentPassword;
use SeluBridge\Configuration\Preferences;

require "{$argv[1]}/wp-load.php";

Preferences::change( [ 'sign_in' => true ] );
$admin = new WP_User( 0, 'admin' );
$token = AccessToken::issue( AgentConnections::add( $admin->ID, 'benchmark', 'Benchmark', 'localhost' ) );
echo esc_html( "{$token} " . AgentPassword::issue( $admin, 'Benchmark' ) );
