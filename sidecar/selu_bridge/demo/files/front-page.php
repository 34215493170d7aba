<?php
/**
 * Gives the site a shop's front page with both of the plugin's blocks, unless it has a front page. Argument: the site's folder.
 */

declare( strict_types=1 );

require "{$argv[1]}/wp-load.php";

if ( 'page' !== get_option( 'show_on_front' ) ) {
	kses_remove_filters();
	$content = (string) file_get_contents( __DIR__ . '/front-page.html' );
	update_option( 'page_on_front', wp_insert_post( [ 'post_type' => 'page', 'post_status' => 'publish', 'post_title' => 'Welcome', 'post_content' => $content ] ) );
	update_option( 'show_on_front', 'page' );

	// In place of the theme's, whose header and footer link to pages that the shop lacks.
	$layout   = '<!-- wp:group {"tagName":"main"} --><main class="wp-block-group"><!-- wp:post-content {"layout":{"type":"constrained"}} /--></main><!-- /wp:group -->';
	$template = wp_insert_post( [ 'post_type' => 'wp_template', 'post_status' => 'publish', 'post_name' => 'front-page', 'post_title' => 'Front Page', 'post_content' => $layout ] );
	wp_set_post_terms( (int) $template, get_stylesheet(), 'wp_theme' );

	SeluBridge\Configuration\Preferences::change(
		[
			'assistant_instructions' => 'We are a small workshop that repairs bicycles of every make. We sell none.',
			'assistant_contact'      => 'workshop@shop.example, or at the counter from Tuesday to Saturday.',
		]
	);
}
