<?php
/**
 * Lets every worker wait for the sidecar, unless a test defines DEFAULT_WAITING_WORKERS. On a busy test machine, the
 * half second that a further worker gives the sidecar would now and then be too short.
 */

declare( strict_types=1 );

add_action( 'muplugins_loaded', static fn () => defined( 'DEFAULT_WAITING_WORKERS' ) || define( 'SELU_BRIDGE_WAITING_WORKERS', 8 ) );
