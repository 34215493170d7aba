<?php
/**
 * Connects the site to a sidecar. Argument: the site's folder. Input: the address and the token,
 * a line each.
 */

declare( strict_types=1 );

require "{$argv[1]}/wp-load.php";

// Each run has another port.
SeluBridge\Sidecar\SiteIdentity::confirm_move();
SeluBridge\Sidecar\Connection::entered( (string) fgets( STDIN ), (string) fgets( STDIN ) )->save();
