<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Agents;

use Override;
use SeluBridge\Admin\Shared\EmptyCatalog;
use SeluBridge\Admin\Shared\TestButton;
use SeluBridge\Admin\Ui\Assets;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Query;
use SeluBridge\Admin\Ui\Screen;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Auth\AgentAccounts;
use SeluBridge\Support\AdminPage;

/**
 * The screen that issues an agent's password and shows each client's configuration.
 */
final class AgentsScreen extends Screen {
	public const PAGE = AdminPage::Agents;

	private const LOGINS = 'selu-bridge-logins';

	/** @var array{login: string, password: string}|null */
	private ?array $issued = null;

	#[Override]
	protected function perform( Form $form ): ?string {
		$role = match ( $form->task ) {
			'existing_user' => '',
			'new_user'      => '' === $form->text( 'role' ) ? throw $form->incomplete() : $form->text( 'role' ),
			default         => throw $form->incomplete(),
		};
		$this->issued = AgentAccounts::issue( [ 'login' => $form->text( 'login' ), 'role' => $role ] );
		return self::STAY;
	}

	#[Override]
	protected function prepare(): void {
		Assets::enqueue_script( 'agents', [ 'clipboard', 'wp-a11y' ] );
	}

	#[Override]
	protected function render(): void {
		$agent = null === $this->issued ? null : new ClientConfigurations( $this->issued['login'], $this->issued['password'] );
		if ( null === $agent ) {
			$this->heading();
			EmptyCatalog::explain();
			$this->render_forms();
		} else {
			$this->heading( null, [ self::PAGE->url() => __( 'Connect another', 'selu-bridge' ) ] );
			self::render_issued( $agent );
		}
		$by_sign_in = __( 'Customers, and agents that take no password such as Claude on the web and ChatGPT, connect by signing in.', 'selu-bridge' );
		Notice::next_step( $by_sign_in, AdminPage::SignIn->url(), AdminPage::SignIn->title() );
		TestButton::render( $agent?->authorization() );
		$this->render_preview( $agent->login ?? Query::text( 'user' ) );
	}

	private function render_forms(): void {
		require_once ABSPATH . 'wp-admin/includes/user.php';
		Text::paragraph( __( 'An agent logs in as a user, and sees the tools that are released for that user’s role. Its password opens nothing else on this site.', 'selu-bridge' ) );
		Text::heading( __( 'As a new user', 'selu-bridge' ) );
		$typed = $this->submitted( 'new_user' ) ?? Form::filled( [ 'role' => wp_roles()->is_role( 'customer' ) ? 'customer' : 'subscriber' ] );
		Form::open( 'new_user' );
		echo '<table class="form-table" role="presentation">';
		Fields::input( __( 'New username', 'selu-bridge' ), __( 'This user exists only for the agent, and cannot log in with a browser.', 'selu-bridge' ), self::login_field( 'login', $typed->text( 'login' ) ) );
		Fields::select( __( 'Role', 'selu-bridge' ), __( 'Choose the lowest one that has the tools it needs.', 'selu-bridge' ), 'role', array_intersect_key( Fields::roles(), get_editable_roles() ), $typed->text( 'role' ) );
		echo '</table>';
		Form::close( __( 'Create the user and a password', 'selu-bridge' ) );

		Text::heading( __( 'As an existing user', 'selu-bridge' ) );
		Form::open( 'existing_user' );
		echo '<table class="form-table" role="presentation">';
		$field = self::login_field( 'login', $this->submitted( 'existing_user' )?->text( 'login' ) ?? '' ) + [ 'list' => self::LOGINS ];
		Fields::input( __( 'Username', 'selu-bridge' ), __( 'For a person who confirms their agent’s calls themselves.', 'selu-bridge' ), $field );
		echo '</table>';
		Form::close( __( 'Make a password', 'selu-bridge' ), 'button' );
	}

	private static function render_issued( ClientConfigurations $agent ): void {
		/* translators: %s: A user's login. */
		Notice::alert( 'success', sprintf( __( 'The password for %s is made. It is shown only now, and can be revoked on that user’s profile.', 'selu-bridge' ), $agent->login ) );
		if ( user_can( (int) username_exists( $agent->login ), 'selu_bridge_staff' ) ) {
			Notice::inline( 'warning', __( 'This user is staff, so the agent may see and change other people’s data. Prefer a user with fewer rights.', 'selu-bridge' ) );
		}
		self::render_copyable( __( 'Password', 'selu-bridge' ), __( 'Each configuration below already holds it.', 'selu-bridge' ), $agent->password );
		foreach ( $agent->all() as $client => [ $where, $text ] ) {
			self::render_copyable( $client, $where, $text );
		}
	}

	private static function render_copyable( string $title, string $hint, string $text ): void {
		printf( '<details class="card selu-bridge-card" name="selu-bridge-client"%s><summary>%s</summary>', esc_attr( 'Claude Code' === $title ? ' open' : '' ), esc_html( $title ) );
		Text::paragraph( $hint );
		Text::block( $text );
		printf( '<p><button type="button" class="button" data-copied="%s">%s</button> <span></span></p></details>', esc_attr__( 'Copied.', 'selu-bridge' ), esc_html__( 'Copy', 'selu-bridge' ) );
	}

	private function render_preview( string $login ): void {
		printf( '<h2 id="sees">%s</h2>', esc_html__( 'What this user’s agent sees', 'selu-bridge' ) );
		if ( null === $this->issued ) {
			printf( '<form method="get" action="%s"><p class="selu-bridge-filters">', esc_url( admin_url( 'admin.php#sees' ) ) );
			Fields::hidden( 'page', self::PAGE->value );
			printf( '<label>%s <input type="text"', esc_html__( 'User', 'selu-bridge' ) );
			Fields::attributes( self::login_field( 'user', $login ) + [ 'list' => self::LOGINS ] );
			printf( '></label> <button class="button">%s</button></p></form><datalist id="%s">', esc_html__( 'Show', 'selu-bridge' ), esc_attr( self::LOGINS ) );
			$logins = array_map( strval( ... ), get_users( [ 'fields' => 'user_login', 'number' => 200, 'orderby' => 'ID', 'order' => 'DESC', 'count_total' => false ] ) );
			Fields::options( array_combine( $logins, $logins ), '' );
			echo '</datalist>';
		}
		if ( '' !== $login ) {
			ToolPreview::render( $login );
		}
	}

	/**
	 * @return array<string, string>
	 */
	private static function login_field( string $name, string $value ): array {
		return [ 'name' => $name, 'value' => $value, 'required' => '', 'autocomplete' => 'off', 'autocapitalize' => 'off' ];
	}
}
