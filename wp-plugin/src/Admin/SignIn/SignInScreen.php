<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\SignIn;

use Override;
use SeluBridge\Accounts\Customers;
use SeluBridge\Admin\Shared\BlockPage;
use SeluBridge\Admin\Shared\TestButton;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Query;
use SeluBridge\Admin\Ui\Screen;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Auth\AgentConnections;
use SeluBridge\Auth\SignIn;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Tool;
use SeluBridge\Health\SignInChecks;
use SeluBridge\Mcp\Adapter;
use SeluBridge\OAuth\Addresses;
use SeluBridge\Pages\ConnectBlock;
use SeluBridge\Support\AdminPage;

/**
 * The screen on which the owner lets customers connect their own agents, and disconnects them.
 */
final class SignInScreen extends Screen {

	public const PAGE = AdminPage::SignIn;

	private ?ConnectionsTable $table = null;

	#[Override]
	protected function perform( Form $form ): ?string {
		if ( 'page' === $form->task ) {
			return BlockPage::create( ConnectBlock::NAME, __( 'Connect your agent', 'selu-bridge' ) );
		}
		match ( $form->task ) {
			'switches'   => SwitchesForm::save( $form ),
			'disconnect' => self::disconnect( $form ),
			default      => throw $form->incomplete(),
		};
		return null;
	}

	#[Override]
	protected function prepare(): void {
		$this->table = SignIn::has_tables() ? new ConnectionsTable() : null;
	}

	#[Override]
	protected function render(): void {
		$this->heading();
		Text::paragraph( __( 'A customer pastes one address into their own agent, signs in and agrees. The agent then has the tools that are released for their role, and nothing else.', 'selu-bridge' ) );
		foreach ( SignInChecks::problems() as $problem ) {
			Notice::inline( 'warning', "{$problem->label}\n{$problem->advice}" );
		}
		SwitchesForm::render( $this->submitted( 'switches' ) );
		if ( SignIn::is_set( 'sign_in' ) ) {
			self::render_address();
			TestButton::render();
		}
		$this->render_connections();
	}

	private static function render_address(): void {
		Text::heading( __( 'The address for customers', 'selu-bridge' ) );
		if ( ! Adapter::is_usable() ) {
			Notice::next_step( __( 'This address works only with the MCP Adapter.', 'selu-bridge' ), AdminPage::Overview->url(), __( 'Install the MCP Adapter', 'selu-bridge' ) );
		}
		$role     = Customers::chosen_role();
		$has_role = static fn ( Tool $tool ): bool => in_array( $role, $tool->roles, true );
		if ( [] === array_filter( Tool::released( Catalog::current()->tools ), $has_role ) ) {
			/* translators: %s: A role's name. */
			Notice::next_step( sprintf( __( 'No tool is released for the role %s, so those customers’ agents see nothing.', 'selu-bridge' ), Fields::roles()[ $role ] ?? $role ), AdminPage::Tools->url(), __( 'Choose tools', 'selu-bridge' ) );
		}
		Text::block( Addresses::resource() );
		Text::paragraph( __( 'The block “Connect your agent” shows it on any page, with the steps for each agent.', 'selu-bridge' ) );
		BlockPage::render_button( ConnectBlock::NAME );
	}

	private function render_connections(): void {
		if ( null === $this->table ) {
			return;
		}
		Text::heading( __( 'Connected agents', 'selu-bridge' ) );
		$this->table->fill( Query::text( 's' ) );
		// The rows' buttons belong to this form, so that Enter in the search box cannot press one.
		Form::open( 'disconnect', attributes: [ 'id' => ConnectionsTable::FORM ] );
		echo '</form><form method="get">';
		Fields::hidden( 'page', self::PAGE->value );
		$this->table->search_box( esc_html__( 'Find a user or agent', 'selu-bridge' ), 'selu-bridge-connections' );
		$this->table->display();
		echo '</form>';
	}

	private static function disconnect( Form $form ): void {
		AgentConnections::end( wp_is_uuid( $form->text( 'connection' ) ) ? $form->text( 'connection' ) : throw $form->incomplete() );
		Notice::store( 'success', __( 'The agent is disconnected.', 'selu-bridge' ) );
	}
}
