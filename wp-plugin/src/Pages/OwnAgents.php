<?php

declare( strict_types=1 );

namespace SeluBridge\Pages;

use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Query;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Auth\AgentConnection;
use SeluBridge\Auth\AgentConnections;
use SeluBridge\Auth\SignIn;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Urls;
use WP_Error;

/**
 * A user's connected agents, each with a button to disconnect it. The list is in the block and has a page of its own,
 * which also handles the buttons.
 */
final class OwnAgents {

	private const ANCHOR = 'selu-bridge-agents';
	private const DONE   = 'selu-bridge-disconnected';
	private const NONCE  = 'selu-bridge-disconnect';

	public static function url(): string {
		return Urls::login_page( 'agents' );
	}

	public static function title(): string {
		return __( 'Your connected agents', 'selu-bridge' );
	}

	public static function handle(): never {
		$user = Frame::require_login( self::url() );
		try {
			if ( '' !== Frame::posted( 'connection' ) ) {
				self::disconnect( $user->ID, Frame::posted( 'connection' ) );
			}
		} catch ( Failure $failure ) {
			Frame::show_failure( self::title(), $failure );
		}
		Frame::open( self::title() );
		self::render( self::url(), 'button' );
		Frame::close();
	}

	/**
	 * @param string $here The address of the page that shows the list.
	 */
	public static function render( string $here, string $button_class ): void {
		printf( '<div id="%s">', esc_attr( self::ANCHOR ) );
		if ( '' !== Query::text( self::DONE ) ) {
			printf( '<p role="status"><strong>%s</strong></p>', esc_html__( 'The agent is disconnected.', 'selu-bridge' ) );
		}
		$connections = Failure::caught( static fn (): array => self::connections( get_current_user_id() ) );
		match ( true ) {
			$connections instanceof WP_Error => Text::paragraph( $connections->get_error_message() ),
			[] === $connections              => Text::paragraph( __( 'You have no connected agent.', 'selu-bridge' ) ),
			default                          => self::print_list( $connections, $here, $button_class ),
		};
		printf( '<p>%s <a href="%s">%s</a></p></div>', self::escape( SignInView::signed_in_as( wp_get_current_user() ) ), esc_url( wp_logout_url( $here ) ), esc_html__( 'Sign out', 'selu-bridge' ) );
	}

	/**
	 * In a post's content, a name in square brackets would run as a shortcode.
	 */
	private static function escape( string $text ): string {
		return str_replace( '[', '&#91;', esc_textarea( $text ) );
	}

	/**
	 * @param list<AgentConnection> $connections
	 */
	private static function print_list( array $connections, string $here, string $button_class ): void {
		printf( '<form method="post" action="%s">', esc_url( self::url() ) );
		Fields::hidden( '_wpnonce', wp_create_nonce( self::NONCE ) );
		Fields::hidden( 'redirect_to', $here );
		echo '<ul class="selu-bridge-agents">';
		foreach ( $connections as $connection ) {
			$date = static fn ( int $time ): string => (string) wp_date( (string) get_option( 'date_format' ), $time );
			printf(
				'<li><span id="selu-bridge-%1$s"><strong><bdi>%2$s</bdi></strong><br><small>%3$s</small></span><button class="%4$s" name="connection" value="%1$s" aria-describedby="selu-bridge-%1$s">%5$s</button></li>',
				esc_attr( $connection->id ),
				self::escape( $connection->label() ),
				/* translators: 1: A date, 2: A date. */
				esc_html( sprintf( __( 'Connected on %1$s, last used on %2$s', 'selu-bridge' ), $date( $connection->created_at ), $date( $connection->used_at ) ) ),
				esc_attr( $button_class ),
				esc_html__( 'Disconnect', 'selu-bridge' )
			);
		}
		echo '</ul></form>';
	}

	/**
	 * One that has ended already counts as done, so that a double click is no error.
	 */
	private static function disconnect( int $user, string $id ): never {
		check_admin_referer( self::NONCE );
		$connection = SignIn::has_tables() && wp_is_uuid( $id ) ? AgentConnections::find( $id ) : null;
		if ( $connection?->user_id !== $user ) {
			throw new Failure( 'not_found', __( 'You have no such agent.', 'selu-bridge' ), 404 );
		}
		AgentConnections::end( $id );
		$back = wp_validate_redirect( Frame::posted( 'redirect_to' ) );
		Frame::redirect( add_query_arg( self::DONE, '1', '' === $back ? self::url() : $back ) . '#' . self::ANCHOR );
	}

	/**
	 * @return list<AgentConnection> Also while sign-in is switched off, since they work again when it is switched on.
	 */
	private static function connections( int $user ): array {
		return SignIn::has_tables() ? AgentConnections::active_of( $user ) : [];
	}
}
