<?php

declare( strict_types=1 );

namespace SeluBridge\Pages;

use SeluBridge\Accounts\CodeLogin;
use SeluBridge\Accounts\Membership;
use SeluBridge\Assistant\Apology;
use SeluBridge\Assistant\Chat;
use SeluBridge\Assistant\Conversation;
use SeluBridge\Assistant\Model;
use SeluBridge\Auth\Caller;
use SeluBridge\Auth\Channel;
use SeluBridge\Auth\SignIn;
use SeluBridge\Auth\Visitor;
use SeluBridge\Configuration\AssistantSettings;
use SeluBridge\Support\Cookie;
use SeluBridge\Support\Failure;
use SeluBridge\Support\NoCache;
use SeluBridge\Support\StrayOutput;

/**
 * Answers the chat's requests, in admin-ajax.php. No agent's password or token works there, so only a person in a
 * browser can confirm a card.
 */
final class ChatEndpoint {
	/** Hosts that drop unknown cookies keep those with this prefix. */
	private const COOKIE = 'wordpress_selu_bridge_chat';

	public static function url(): string {
		return admin_url( 'admin-ajax.php?action=selu_bridge_chat' );
	}

	public static function handle(): never {
		NoCache::mark();
		// A step goes on if a proxy gives up on a slow model. The browser asks again, and gets the result.
		ignore_user_abort( true );
		// A user of another site of the network is a visitor here, until a code makes them a member.
		if ( ! Frame::is_logged_in() || ! Membership::is_member( get_current_user_id() ) ) {
			wp_set_current_user( 0 );
		}
		try {
			[ $answer, $status ] = [ self::perform( Frame::posted( 'task' ) ) + [ 'account' => self::account() ], 200 ];
		} catch ( Failure $failure ) {
			$failure             = $failure->status >= 500 && 'unavailable' !== $failure->reason ? Apology::for_failure( $failure ) : $failure;
			[ $answer, $status ] = [ [ 'error' => $failure->getMessage() ], $failure->status ];
		}
		StrayOutput::discard( null );
		wp_send_json( $answer, $status );
	}

	/**
	 * @return array<string, mixed>
	 */
	private static function perform( string $task ): array {
		self::check_request();
		$secret       = Cookie::get( self::COOKIE );
		$conversation = 'step' === $task ? new Conversation( $secret, get_current_user_id() ) : Conversation::open( $secret, get_current_user_id() );
		$chat         = new Chat( $conversation, is_user_logged_in() ? Caller::logged_in( Channel::Assistant ) : Visitor::caller( $conversation->id() ) );
		if ( 'send' === $task ) {
			$shown = $chat->send( Frame::posted( 'text' ) );
			Cookie::set( self::COOKIE, $conversation->secret, self::url() );
			return $shown;
		}
		return match ( $task ) {
			'read'                => $chat->read(),
			'step'                => $chat->step(),
			'retry'               => $chat->retry(),
			'approve', 'decline'  => $chat->decide( Frame::posted( 'card' ), $task ),
			'delete'              => $chat->delete(),
			'mail_code', 'verify' => self::sign_in( $task ),
			default               => throw Failure::invalid( __( 'The form was incomplete. Reload the page and try again.', 'selu-bridge' ) ),
		};
	}

	/**
	 * A page from a cache cannot hold a nonce. Browsers name the page's origin in every POST, and that is checked instead.
	 */
	private static function check_request(): void {
		$origin = (string) preg_replace( '~^https?://~', '', get_http_origin() );
		$own    = [ sanitize_text_field( wp_unslash( $_SERVER['HTTP_HOST'] ?? '' ) ), ...array_map( static fn ( string $url ): string => explode( '/', $url )[2] ?? '', [ home_url(), site_url() ] ) ];
		if ( '' === $origin || ! in_array( strtolower( $origin ), array_map( strtolower( ... ), $own ), true ) ) {
			throw new Failure( 'forbidden', __( 'That form came from another website, so nothing was done.', 'selu-bridge' ), 403 );
		}
		$missing = AssistantSettings::is_on_for( wp_get_current_user() ) ? Model::why_unusable() : '';
		if ( null !== $missing ) {
			throw Apology::Outage->failure( $missing );
		}
	}

	/**
	 * The cookies that this sets count only from the next request on, so the browser then reads the chat anew.
	 *
	 * @return array<string, mixed>
	 */
	private static function sign_in( string $task ): array {
		if ( ! SignIn::is_on() ) {
			throw new Failure( 'forbidden', __( 'This address cannot sign in with a code. Log in with a password.', 'selu-bridge' ), 403 );
		}
		if ( 'mail_code' === $task ) {
			CodeLogin::send( Frame::posted( 'email' ), Frame::posted( 'name' ), self::url() );
		} else {
			CodeLogin::verify( Frame::posted( 'code' ) );
		}
		return [];
	}

	/**
	 * @return array{signed_in_as?: string, sign_out?: string, code_sent?: string}
	 */
	private static function account(): array {
		if ( is_user_logged_in() ) {
			return [ 'signed_in_as' => SignInView::signed_in_as( wp_get_current_user() ), 'sign_out' => html_entity_decode( wp_logout_url() ) ];
		}
		$email = CodeLogin::code()?->recipient()['email'] ?? null;
		return null === $email ? [] : [ 'code_sent' => SignInView::code_sent( $email ) ];
	}
}
