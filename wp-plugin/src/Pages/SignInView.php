<?php

declare( strict_types=1 );

namespace SeluBridge\Pages;

use SeluBridge\Accounts\Customers;
use SeluBridge\Accounts\MailCode;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Auth\SignIn;
use SeluBridge\Support\Urls;
use WP_User;

/**
 * Renders the two steps of signing in with a code. Neither depends on whether the address has an account.
 */
final class SignInView {

	public function __construct( public readonly string $return_to ) {
	}

	public static function invitation(): string {
		return Customers::may_sign_up()
			? __( 'We email you a code, so you need no password. If you are new here, this makes your account.', 'selu-bridge' )
			: __( 'If you have an account here, we email you a code, so you need no password.', 'selu-bridge' );
	}

	/**
	 * An account without a name has a made-up login, which its owner has never seen.
	 */
	public static function signed_in_as( WP_User $user ): string {
		$has_name = $user->display_name !== $user->user_login || '' === $user->user_email;
		/* translators: %s: A person's name or email address. */
		return sprintf( __( 'Signed in as %s.', 'selu-bridge' ), $has_name ? html_entity_decode( $user->display_name ) : $user->user_email );
	}

	public static function code_sent( string $email ): string {
		/* translators: %s: An email address. */
		return sprintf( __( 'We have written to %s. Type the code from that email here. It works for 10 minutes.', 'selu-bridge' ), $email );
	}

	/**
	 * @return array<string, array<string, string>> The attributes of each input, by its label.
	 */
	public static function address_fields(): array {
		$email = [ __( 'Email address', 'selu-bridge' ) => [ 'type' => 'email', 'name' => 'email', 'autocomplete' => 'email', 'required' => '' ] ];
		$name  = [ __( 'Your name, if you are new here', 'selu-bridge' ) => [ 'type' => 'text', 'name' => 'name', 'autocomplete' => 'name', 'maxlength' => (string) MailCode::MAX_NAME_LENGTH ] ];
		return Customers::may_sign_up() ? $email + $name : $email;
	}

	/**
	 * @return array<string, array<string, string>> The attributes of each input, by its label.
	 */
	public static function code_fields(): array {
		return [ __( 'Code', 'selu-bridge' ) => [ 'type' => 'text', 'name' => 'code', 'inputmode' => 'numeric', 'autocomplete' => 'one-time-code', 'required' => '' ] ];
	}

	public function code_url(): string {
		return Urls::login_page( 'sign_in', [ 'step' => 'code', 'redirect_to' => $this->return_to ] );
	}

	/**
	 * @param array{email: string, name: string}|null $typed
	 */
	public function ask_for_address( ?array $typed, string $error ): never {
		self::open( __( 'Sign in', 'selu-bridge' ), self::invitation(), $error );
		printf( '<form method="post" action="%s">', esc_url( SignIn::login_url( $this->return_to ) ) );
		Fields::hidden( 'task', 'send' );
		self::fields( self::address_fields(), $typed ?? [] );
		self::close_form( __( 'Email me a code', 'selu-bridge' ) );
		$this->close();
	}

	public function ask_for_code( string $email, string $error ): never {
		self::open( __( 'Check your email', 'selu-bridge' ), self::code_sent( $email ), $error );
		printf( '<form method="post" action="%s">', esc_url( $this->code_url() ) );
		Fields::hidden( 'task', 'verify' );
		self::fields( self::code_fields(), [] );
		// Core's hook. A plugin that demands a captcha at each login prints it here.
		do_action( 'login_form' );
		self::close_form( __( 'Sign in', 'selu-bridge' ) );
		Frame::link( SignIn::login_url( $this->return_to ), __( 'Get a new code, or change the address', 'selu-bridge' ) );
		$this->close();
	}

	private static function open( string $title, string $text, string $error ): void {
		Frame::open( $title );
		Text::paragraph( $text );
		if ( '' !== $error ) {
			Frame::alert( $error );
		}
	}

	/**
	 * @param array<string, array<string, string>> $fields
	 * @param array<string, string>                $typed  By name.
	 */
	private static function fields( array $fields, array $typed ): void {
		foreach ( $fields as $label => $attributes ) {
			printf( '<p><label for="selu-bridge-%1$s">%2$s</label><input class="input" id="selu-bridge-%1$s"', esc_attr( $attributes['name'] ), esc_html( $label ) );
			Fields::attributes( $attributes + [ 'value' => $typed[ $attributes['name'] ] ?? '' ] + ( array_key_first( $fields ) === $label ? [ 'autofocus' => '' ] : [] ) );
			echo '></p>';
		}
	}

	private static function close_form( string $button ): void {
		printf( '<div class="selu-bridge-buttons"><button class="button button-primary button-large">%s</button></div></form>', esc_html( $button ) );
	}

	private function close(): never {
		Frame::link( wp_login_url( $this->return_to ), __( 'Log in with a password', 'selu-bridge' ) );
		Frame::close();
	}
}
