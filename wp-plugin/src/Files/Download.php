<?php

declare( strict_types=1 );

namespace SeluBridge\Files;

use SeluBridge\Support\Failure;
use SeluBridge\Support\NoCache;

/**
 * Sends a browser a file from the sidecar, through a temporary file.
 */
final class Download {
	public static function temporary_file(): string {
		$path = (string) tempnam( get_temp_dir(), 'selu-bridge-' );
		// Deleted on shutdown, which also runs if the browser disconnects half-way.
		register_shutdown_function( static fn (): bool => is_file( $path ) && wp_delete_file( $path ) );
		return $path;
	}

	/**
	 * @throws Failure If no header can be sent any more. A browser would then show the file as a page of this site.
	 */
	public static function require_headers(): void {
		if ( headers_sent() ) {
			throw new Failure( 'unavailable', __( 'The file cannot be sent safely, because a plugin or theme prints something first. An administrator can find it with Selu Bridge’s connection test.', 'selu-bridge' ), 409 );
		}
	}

	/**
	 * Sends the file immediately, before WordPress adds the CORS headers of a REST response.
	 */
	public static function send( string $path, string $filename, string $mime_type ): void {
		self::require_headers();
		NoCache::mark();
		header_remove( 'Access-Control-Allow-Origin' );
		// A capability made this file, so no browser may run it as a page of this site.
		header( "Content-Disposition: attachment; filename*=UTF-8''" . rawurlencode( $filename ) );
		header( "Content-Security-Policy: sandbox; default-src 'none'" );
		header( 'X-Content-Type-Options: nosniff' );
		header( 'Cross-Origin-Resource-Policy: same-origin' );
		header( "Content-Type: {$mime_type}" );
		header( 'Content-Length: ' . (string) filesize( $path ) );
		// An output buffer would hold the whole file in memory.
		for ( $level = ob_get_level(); $level > 0; $level-- ) {
			ob_end_clean();
		}
		readfile( $path );
	}
}
