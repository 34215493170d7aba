<?php

declare( strict_types=1 );

namespace SeluBridge\Files;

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
	 * Sends the file immediately, before WordPress adds the CORS headers of a REST response.
	 */
	public static function send( string $path, string $filename, string $mime_type ): void {
		nocache_headers();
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
