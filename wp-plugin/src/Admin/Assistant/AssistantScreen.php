<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Assistant;

use Override;
use SeluBridge\Accounts\Customers;
use SeluBridge\Admin\Shared\BlockPage;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Labels;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Query;
use SeluBridge\Admin\Ui\Screen;
use SeluBridge\Admin\Ui\Tabs;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Admin\Ui\Values;
use SeluBridge\Assistant\Model;
use SeluBridge\Assistant\Usage;
use SeluBridge\Auth\SignIn;
use SeluBridge\Catalog\AssistantUse;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Tool;
use SeluBridge\Health\AssistantChecks;
use SeluBridge\Pages\AssistantBlock;
use SeluBridge\Pages\ChatView;
use SeluBridge\Support\AdminPage;

/**
 * The screen on which the owner sets the assistant up, tries it and sees what it uses.
 */
final class AssistantScreen extends Screen {
	public const PAGE = AdminPage::Assistant;

	#[Override]
	protected function perform( Form $form ): ?string {
		if ( 'page' === $form->task ) {
			return BlockPage::create( AssistantBlock::NAME, __( 'Assistant', 'selu-bridge' ) );
		}
		match ( $form->task ) {
			'chat'   => SettingsForm::chat()->save( $form ),
			'limits' => SettingsForm::limits()->save( $form ),
			'model'  => ModelForm::save( $form ),
			'tools'  => ToolsForm::save( $form ),
			default  => throw $form->incomplete(),
		};
		Notice::store( 'success', __( 'Settings saved.', 'selu-bridge' ) );
		return null;
	}

	#[Override]
	protected function render(): void {
		$this->heading();
		Text::paragraph( __( 'A chat on your own page, for customers who have no agent. Every change that it proposes waits until the customer confirms it.', 'selu-bridge' ) );
		$tabs = [
			'chat'   => __( 'Try it and go live', 'selu-bridge' ),
			'model'  => __( 'Model', 'selu-bridge' ),
			'tools'  => __( 'Tools', 'selu-bridge' ),
			'limits' => __( 'Usage and limits', 'selu-bridge' ),
		];
		$tab  = array_key_exists( Query::text( 'tab' ), $tabs ) ? Query::text( 'tab' ) : 'chat';
		Tabs::render( __( 'Parts of the assistant', 'selu-bridge' ), $tabs, $tab, self::url( ... ) );
		foreach ( AssistantChecks::problems() as $problem ) {
			Notice::inline( 'warning', "{$problem->label}\n{$problem->advice}" );
		}
		$sent = $this->submitted( $tab );
		match ( $tab ) {
			'model'  => ModelForm::render( $sent ),
			'tools'  => ToolsForm::render( $sent ),
			'limits' => self::render_limits( $sent ),
			default  => self::render_chat( $sent ),
		};
	}

	private static function url( string $tab ): string {
		return self::PAGE->url( [ 'tab' => $tab ] );
	}

	private static function render_chat( ?Form $sent ): void {
		$missing = Model::why_unusable();
		$tools   = array_filter( Tool::released( Catalog::current()->tools ), static fn ( Tool $tool ): bool => AssistantUse::Off !== AssistantUse::of( $tool ) );
		if ( null !== $missing ) {
			Notice::next_step( $missing, self::url( 'model' ), __( 'Choose a model', 'selu-bridge' ) );
		}
		if ( [] === $tools ) {
			Notice::next_step( __( 'The assistant has no tools yet, so it can only talk.', 'selu-bridge' ), self::url( 'tools' ), __( 'Choose tools', 'selu-bridge' ) );
		}
		if ( ! SignIn::is_on() || ! Customers::may_sign_up() ) {
			$advice = __( 'To change anything, a visitor signs in. A new customer can do that in the chat only if sign-in and accounts for new customers are switched on.', 'selu-bridge' );
			Notice::next_step( $advice, AdminPage::SignIn->url(), __( 'Set up customer sign-in', 'selu-bridge' ) );
		}
		if ( null === $missing ) {
			Text::heading( __( 'Try it', 'selu-bridge' ) );
			Text::paragraph( __( 'You chat as yourself, with the tools of your own role. What you confirm really happens.', 'selu-bridge' ) );
			ChatView::render();
		}
		Text::heading( __( 'Go live', 'selu-bridge' ) );
		SettingsForm::chat()->render( $sent );
		Text::paragraph( __( 'The block “Assistant” shows the chat on any page.', 'selu-bridge' ) );
		BlockPage::render_button( AssistantBlock::NAME );
	}

	private static function render_limits( ?Form $sent ): void {
		$row  = static fn ( array $day ): array => [ (string) $day['date'], number_format_i18n( (int) $day['messages'] ), number_format_i18n( (int) $day['tokens'] ), Labels::yes_or_no( true === $day['budget_spent'] ) ];
		$rows = array_map( $row, Usage::days() );
		Text::heading( __( 'Usage', 'selu-bridge' ) );
		/* translators: %d: A number of days. */
		Text::paragraph( sprintf( [] === $rows ? __( 'Nobody has chatted in the last %d days.', 'selu-bridge' ) : __( 'These are the last %d days. Tokens are estimated if the provider counts none.', 'selu-bridge' ), Usage::KEPT_DAYS ) );
		if ( [] !== $rows ) {
			Values::table( [ __( 'Day', 'selu-bridge' ), __( 'Messages', 'selu-bridge' ), __( 'Tokens', 'selu-bridge' ), __( 'Budget spent', 'selu-bridge' ) ], $rows );
		}
		Text::heading( __( 'Limits', 'selu-bridge' ) );
		SettingsForm::limits()->render( $sent );
	}
}
