<?php
/**
 * Makes a customer whose locale is on standard input, and prints their login as JSON.
 */

declare( strict_types=1 );

require "{$argv[1]}/wp-load.php";

$language = (string) stream_get_contents( STDIN );
$login    = uniqid( 'customer' );
$password = wp_generate_password();
$customer = wp_insert_user( [ 'user_login' => $login, 'user_email' => "{$login}@shop.example", 'user_pass' => $password, 'role' => 'customer', 'locale' => $language ] );
if ( $customer instanceof WP_Error || get_user_locale( $customer ) !== $language ) {
	throw new RuntimeException( 'The customer was not made with that locale.' );
}
$created = WP_Application_Passwords::create_new_application_password( $customer, [ 'name' => 'Trial' ] );
if ( $created instanceof WP_Error ) {
	throw new RuntimeException( $created->get_error_message() );
}
// @mago-expect lint:no-unescaped-output This is JSON for a program, not a page.
echo wp_json_encode( [ 'login' => $login, 'password' => $password, 'app_password' => $created[0] ] );
