<?php

declare( strict_types=1 );

namespace SeluBridge\Pages;

use SeluBridge\Admin\Ui\Assets;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Assistant\Apology;
use SeluBridge\Assistant\Model;
use SeluBridge\Configuration\AssistantSettings;
use SeluBridge\Support\AdminPage;

/**
 * The block selu-bridge/assistant. It is the same for all visitors, so a page with it can be cached.
 */
final class AssistantBlock {
	public const NAME = 'selu-bridge/assistant';

	public static function render(): string {
		$attributes = get_block_wrapper_attributes();
		ob_start();
		null === self::why_not_live() ? ChatView::render() : self::print_alternative();
		return "<div {$attributes}>" . (string) ob_get_clean() . '</div>';
	}

	/**
	 * For the owner.
	 */
	public static function why_not_live(): ?string {
		return Model::why_unusable() ?? ( AssistantSettings::is_live() ? null : __( 'The assistant is not live yet. Try it, and then switch it on.', 'selu-bridge' ) );
	}

	private static function print_alternative(): void {
		Assets::enqueue_style( 'assistant' );
		Text::paragraph( Apology::with_contact( __( 'The chat is not available at the moment.', 'selu-bridge' ) ) );
		if ( current_user_can( 'manage_options' ) ) {
			Frame::link( AdminPage::Assistant->url(), __( 'Set up the assistant', 'selu-bridge' ) );
		}
		if ( ! has_block( ConnectBlock::NAME ) ) {
			// @mago-expect lint:no-unescaped-output The block escapes its own text.
			echo do_blocks( '<!-- wp:' . ConnectBlock::NAME . ' /-->' );
		}
	}
}
