<?php
/**
 * Gives the site a front page with the block that connects an agent, unless it has one. Argument: the site's folder.
 */

declare( strict_types=1 );

require "{$argv[1]}/wp-load.php";

if ( 'page' !== get_option( 'show_on_front' ) ) {
	$welcome = '<!-- wp:paragraph --><p>Your own AI agent can find a free time at our workshop, and book it for you.</p><!-- /wp:paragraph -->';
	$page    = [ 'post_type' => 'page', 'post_status' => 'publish', 'post_title' => 'Book with your agent', 'post_content' => "{$welcome}\n\n<!-- wp:selu-bridge/connect /-->" ];
	update_option( 'page_on_front', wp_insert_post( $page ) );
	update_option( 'show_on_front', 'page' );
}
