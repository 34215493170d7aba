<?php
/**
 * Leaves out core's command palette, whose scripts are two thirds of the cost of each page in a browser.
 */

declare( strict_types=1 );

remove_action( 'admin_enqueue_scripts', 'wp_enqueue_command_palette_assets' );
