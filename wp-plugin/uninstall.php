<?php
/**
 * Runs when the plugin is deleted. The capabilities' own data is the sidecar's, and stays.
 */

declare( strict_types=1 );

defined( 'WP_UNINSTALL_PLUGIN' ) || exit;

// WordPress runs this file without loading the plugin.
require_once __DIR__ . '/autoload.php';

SeluBridge\Lifecycle\Uninstall::everywhere();
