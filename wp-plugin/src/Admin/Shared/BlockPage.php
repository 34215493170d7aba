<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Shared;

use SeluBridge\Admin\Ui\Form;
use SeluBridge\Support\Failure;
use WP_Error;

/**
 * The button that leads to a page with one of the plugin's blocks, and makes that page if there is none.
 */
final class BlockPage {
	/**
	 * @param list<string> $statuses
	 * @return int The id of a page that has the block, or 0.
	 */
	public static function find( string $block, array $statuses ): int {
		return (int) ( get_posts( [ 'post_type' => 'page', 'post_status' => $statuses, 's' => "wp:{$block}", 'numberposts' => 1, 'fields' => 'ids' ] )[0] ?? 0 );
	}

	public static function render_button( string $block ): void {
		$page = self::find( $block, [ 'publish', 'draft' ] );
		if ( 0 === $page ) {
			Form::open( 'page' );
			Form::close( __( 'Create a page with it', 'selu-bridge' ), 'button' );
		} else {
			printf( '<p><a class="button" href="%s">%s</a></p>', esc_url( (string) get_edit_post_link( $page, 'url' ) ), esc_html__( 'Edit the page that has it', 'selu-bridge' ) );
		}
	}

	/**
	 * @return string The address of its editor. It is a draft until the owner publishes it there.
	 */
	public static function create( string $block, string $title ): string {
		$id = wp_insert_post( [ 'post_type' => 'page', 'post_title' => $title, 'post_content' => "<!-- wp:{$block} /-->" ], true );
		return $id instanceof WP_Error ? throw Failure::invalid( $id->get_error_message() ) : admin_url( "post.php?action=edit&post={$id}" );
	}
}
