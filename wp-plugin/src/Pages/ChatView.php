<?php

declare( strict_types=1 );

namespace SeluBridge\Pages;

use SeluBridge\Accounts\Customers;
use SeluBridge\Admin\Ui\Assets;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Assistant\Apology;
use SeluBridge\Assistant\Model;
use SeluBridge\Auth\SignIn;

/**
 * Prints the empty chat, for the block and for wp-admin. assistant.js fills it.
 */
final class ChatView {
	public static function render(): void {
		Assets::enqueue_style( 'assistant' );
		Assets::enqueue_script( 'assistant' );
		printf(
			'<section class="selu-bridge-chat" aria-label="%s" data-url="%s" data-texts="%s">',
			esc_attr__( 'Chat with the AI assistant', 'selu-bridge' ),
			esc_url( ChatEndpoint::url() ),
			// Percent-encoded, because WordPress looks for shortcodes in a block's output.
			esc_attr( rawurlencode( (string) wp_json_encode( self::texts() ) ) )
		);
		printf(
			'<div data-part="log" role="log" tabindex="0" aria-label="%s"><div class="is-model"><p>%s</p></div></div>',
			esc_attr__( 'Conversation', 'selu-bridge' ),
			esc_html__( 'Hello! I am this site’s AI assistant. How can I help?', 'selu-bridge' )
		);
		echo '<div data-part="progress" role="status"></div>';
		self::print_sign_in();
		echo '<div data-part="error" role="alert"></div>';
		self::button( 'retry', __( 'Try again', 'selu-bridge' ) );
		printf(
			'<form data-task="send" method="post"><textarea name="text" rows="1" enterkeyhint="send" aria-label="%1$s" placeholder="%1$s"></textarea><button class="%2$s" disabled>%3$s</button></form>',
			esc_attr__( 'Your message', 'selu-bridge' ),
			esc_attr( self::button_class() ),
			esc_html__( 'Send', 'selu-bridge' )
		);
		printf( '<noscript><p>%s</p></noscript>', esc_textarea( Apology::with_contact( __( 'The chat needs JavaScript.', 'selu-bridge' ) ) ) );
		self::print_footer();
		echo '</section>';
	}

	/**
	 * @return array<string, string> What the script adds to the server's texts.
	 */
	private static function texts(): array {
		return [
			'person'   => __( 'You:', 'selu-bridge' ),
			'model'    => __( 'Assistant:', 'selu-bridge' ),
			'thinking' => __( 'Thinking', 'selu-bridge' ),
			'working'  => __( 'Still working', 'selu-bridge' ),
			'approve'  => __( 'Confirm', 'selu-bridge' ),
			'decline'  => __( 'Decline', 'selu-bridge' ),
			'withdraw' => __( 'Withdraw', 'selu-bridge' ),
			'details'  => __( 'Details', 'selu-bridge' ),
			'delete'   => __( 'Delete this chat? What you have confirmed in it stays as it is.', 'selu-bridge' ),
			'offline'  => Apology::with_contact( __( 'Sorry, the site did not answer. Check your connection, and try again.', 'selu-bridge' ) ),
			'button'   => self::button_class(),
		];
	}

	private static function print_sign_in(): void {
		printf( '<div data-part="sign-in" role="group" aria-label="%1$s" hidden><p><strong>%1$s</strong></p>', esc_attr__( 'Please sign in to go on.', 'selu-bridge' ) );
		if ( SignIn::is_on() ) {
			printf( '<form data-task="mail_code" method="post"><p>%s</p>', esc_html( SignInView::invitation() ) );
			self::fields( SignInView::address_fields() );
			printf( '<button class="%s">%s</button></form>', esc_attr( self::button_class() ), esc_html__( 'Email me a code', 'selu-bridge' ) );
			echo '<form data-task="verify" method="post" hidden><p data-part="code-sent" id="selu-bridge-code-sent"></p>';
			self::fields( SignInView::code_fields(), [ 'aria-describedby' => 'selu-bridge-code-sent' ] );
			printf( '<button class="%s">%s</button>', esc_attr( self::button_class() ), esc_html__( 'Sign in', 'selu-bridge' ) );
			printf( '<button type="button" class="is-plain" data-part="new-code">%s</button></form>', esc_html__( 'Get a new code, or change the address', 'selu-bridge' ) );
		}
		if ( ! SignIn::is_on() || ! Customers::may_sign_up() ) {
			printf( '<p>%s</p>', esc_textarea( Apology::with_contact( __( 'A new customer cannot get an account in this chat.', 'selu-bridge' ) ) ) );
		}
		printf( '<div class="is-buttons"><a data-part="password" href="%s">%s</a>', esc_url( wp_login_url() ), esc_html__( 'Log in with a password', 'selu-bridge' ) );
		printf( '<button type="button" class="is-plain" data-part="close-sign-in">%s</button></div></div>', esc_html__( 'Not now', 'selu-bridge' ) );
	}

	private static function print_footer(): void {
		$provider = Model::provider_name();
		$notice   = null === $provider
			? __( 'This is an AI, and it can make mistakes. Your messages go to its model’s provider.', 'selu-bridge' )
			/* translators: %s: The name of an AI provider. */
			: sprintf( __( 'This is an AI, and it can make mistakes. Your messages go to its model’s provider, %s.', 'selu-bridge' ), $provider );
		printf( '<div data-part="footer"><p>%s', esc_textarea( $notice ) );
		if ( '' !== get_privacy_policy_url() ) {
			printf( ' <a href="%s">%s</a>', esc_url( get_privacy_policy_url() ), esc_html__( 'Privacy policy', 'selu-bridge' ) );
		}
		printf( '</p><span data-part="account"></span><a data-part="sign-out" hidden>%s</a>', esc_html__( 'Sign out', 'selu-bridge' ) );
		self::button( 'open-sign-in', __( 'Sign in', 'selu-bridge' ) );
		self::button( 'delete', __( 'Delete this chat', 'selu-bridge' ) );
		echo '</div>';
	}

	/**
	 * The script shows it when it applies.
	 */
	private static function button( string $part, string $text ): void {
		printf( '<button type="button" class="is-plain" data-part="%s" hidden>%s</button>', esc_attr( $part ), esc_html( $text ) );
	}

	/**
	 * @param array<string, array<string, string>> $fields
	 * @param array<string, string>                $more   Further attributes for each.
	 */
	private static function fields( array $fields, array $more = [] ): void {
		foreach ( $fields as $label => $attributes ) {
			printf( '<label>%s<input', esc_html( $label ) );
			Fields::attributes( $attributes + $more );
			echo '></label>';
		}
	}

	private static function button_class(): string {
		return is_admin() ? 'button button-primary' : 'wp-element-button';
	}
}
