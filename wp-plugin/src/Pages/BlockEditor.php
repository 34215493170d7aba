<?php

declare( strict_types=1 );

namespace SeluBridge\Pages;

use SeluBridge\Admin\Ui\Assets;
use SeluBridge\Support\AdminPage;

/**
 * Adds the plugin's blocks to the editor.
 */
final class BlockEditor {
	public static function add_blocks(): void {
		$missing = AssistantBlock::why_not_live();
		$remedy  = current_user_can( 'manage_options' ) ? [ [ 'label' => __( 'Set up the assistant', 'selu-bridge' ), 'url' => AdminPage::Assistant->url() ] ] : [];
		$blocks  = [
			ConnectBlock::NAME   => [
				'title'       => __( 'Connect your agent', 'selu-bridge' ),
				'description' => __( 'Shows customers how to connect their own AI agent to this site.', 'selu-bridge' ),
				'icon'        => 'admin-plugins',
			],
			AssistantBlock::NAME => [
				'title'       => __( 'Assistant', 'selu-bridge' ),
				'description' => __( 'A chat in which visitors use this site’s tools through an AI.', 'selu-bridge' ),
				'icon'        => 'format-chat',
				'warning'     => null === $missing ? null : [ 'text' => "{$missing} " . __( 'Until then, visitors see how to connect their own agent.', 'selu-bridge' ), 'actions' => $remedy ],
			],
		];
		Assets::enqueue_script( 'block-editor', [ 'wp-block-editor', 'wp-blocks', 'wp-components', 'wp-element', 'wp-server-side-render' ] );
		wp_localize_script( 'selu-bridge-block-editor', 'seluBridgeBlocks', $blocks );
	}

	/**
	 * On a page, each block enqueues its own.
	 */
	public static function add_styles(): void {
		array_map( Assets::enqueue_style( ... ), [ 'assistant', 'connect' ] );
	}
}
