<?php

declare( strict_types=1 );

namespace SeluBridge\Pages;

use SeluBridge\Abilities\Registrar;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Auth\Caller;
use SeluBridge\Catalog\Confirm;
use SeluBridge\Catalog\GetCallTool;
use SeluBridge\Catalog\Tool;
use SeluBridge\OAuth\AuthorizationRequest;
use SeluBridge\OAuth\ClientDocument;
use SeluBridge\OAuth\RedirectUri;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Readable;
use WP_User;

/**
 * Renders the consent page. The agent's name is a stranger's text, and the tools' labels come from capabilities.
 */
final class ConsentView {

	public static function ask( AuthorizationRequest $request, WP_User $user, string $here, string $nonce_action ): never {
		$caller = Caller::agent_of( $user );
		$host   = RedirectUri::remote_host( $request->redirect_uri );
		Frame::open( __( 'Connect this agent?', 'selu-bridge' ) );
		/* translators: %s: The site's name. */
		Text::paragraph( sprintf( __( 'An agent asks to act for you at %s. Allow it only if you have just started this yourself.', 'selu-bridge' ), Readable::site_name() ) );
		self::print_facts( $request, $user, $host );
		Frame::link( wp_logout_url( $here ), __( 'Not you? Use another account', 'selu-bridge' ) );
		if ( '' === $host ) {
			self::warn( __( 'Any program on this device can use that agent’s name. This site cannot check it.', 'selu-bridge' ) );
		}
		self::print_tools( $caller );
		if ( $caller->is_staff() ) {
			self::warn( __( 'You are staff, so the agent may see and change other people’s data.', 'selu-bridge' ) );
		}
		printf( '<form class="selu-bridge-buttons" method="post" action="%s">', esc_url( $here ) );
		wp_nonce_field( $nonce_action, '_wpnonce', false );
		printf( '<button class="button button-large" name="decision" value="deny">%s</button>', esc_html__( 'Cancel', 'selu-bridge' ) );
		printf( '<button class="button button-primary button-large" name="decision" value="allow">%s</button></form>', esc_html__( 'Allow', 'selu-bridge' ) );
		Frame::link( OwnAgents::url(), __( 'You can disconnect it at any time', 'selu-bridge' ) );
		Frame::close();
	}

	public static function failure_title(): string {
		return __( 'This agent cannot be connected', 'selu-bridge' );
	}

	/**
	 * @param string|null $back The client's address with the error, if the client is valid.
	 */
	public static function show_faulty_request( Failure $failure, ?string $back ): never {
		status_header( $failure->status );
		Frame::open( self::failure_title() );
		Frame::alert( __( 'Its request is faulty or out of date. Remove this site from the agent, and add it again.', 'selu-bridge' ) );
		printf( '<p>%s <code lang="en">%s</code></p>', esc_html__( 'For its developer:', 'selu-bridge' ), esc_textarea( "{$failure->reason}: {$failure->getMessage()}" ) );
		if ( null !== $back ) {
			/* translators: %s: A host name. */
			Frame::link( $back, sprintf( __( 'Go back to %s', 'selu-bridge' ), (string) wp_parse_url( $back, PHP_URL_HOST ) ) );
		}
		Frame::close();
	}

	private static function print_facts( AuthorizationRequest $request, WP_User $user, string $host ): void {
		$client = $request->client;
		/* translators: %s: A host name. */
		$local = sprintf( __( 'A program on this device (%s)', 'selu-bridge' ), (string) wp_parse_url( $request->redirect_uri, PHP_URL_HOST ) );
		$facts = [
			__( 'It calls itself', 'selu-bridge' )            => '' === $client->name ? __( 'Unnamed agent', 'selu-bridge' ) : Readable::text( $client->name ),
			__( 'Its description comes from', 'selu-bridge' ) => ClientDocument::is_named_by( $client->id ) ? (string) wp_parse_url( $client->id, PHP_URL_HOST ) : '',
			__( 'You return to', 'selu-bridge' )              => '' === $host ? $local : $host,
			__( 'Your account', 'selu-bridge' )               => '' === $user->user_email ? $user->user_login : $user->user_email,
		];
		echo '<dl>';
		foreach ( array_diff( $facts, [ '' ] ) as $label => $value ) {
			printf( '<dt>%s</dt><dd><bdi>%s</bdi></dd>', esc_html( $label ), esc_textarea( $value ) );
		}
		echo '</dl>';
	}

	private static function print_tools( Caller $caller ): void {
		$groups = [];
		foreach ( Registrar::offered_to( $caller ) as $tool ) {
			if ( GetCallTool::ABILITY !== $tool->ability ) {
				$groups[ self::power( $tool ) ][] = Readable::text( $tool->definition->label );
			}
		}
		foreach ( $groups as $power => $labels ) {
			printf( '<h3>%s</h3>', esc_html( $power ) );
			Text::bullets( $labels );
		}
		Text::paragraph(
			[] === $groups
				? __( 'This site has no tools for your account yet. The agent will get those that are released for you later, and can do nothing else with your account.', 'selu-bridge' )
				: __( 'It will also get tools that are released for you later. It can do nothing else with your account.', 'selu-bridge' )
		);
	}

	private static function power( Tool $tool ): string {
		return match ( $tool->confirm ) {
			Confirm::Caller => __( 'It can do this when you approve it, each time', 'selu-bridge' ),
			Confirm::Staff  => __( 'It can do this when staff approve it, each time', 'selu-bridge' ),
			Confirm::None   => $tool->writes() ? __( 'It can make these changes without asking you', 'selu-bridge' ) : __( 'It can look up', 'selu-bridge' ),
		};
	}

	private static function warn( string $text ): void {
		printf( '<p class="selu-bridge-alert is-warning">%s</p>', esc_html( $text ) );
	}
}
