<?php

declare( strict_types=1 );

namespace SeluBridge\Health;

use SeluBridge\Support\StrayOutput;

/**
 * Names what spoils WordPress's answers on their way to an agent: stray output, or something in front of the site.
 */
final class Hosting {
	private const SHOWN_CHARACTERS = 120;

	/**
	 * Use it only in a REST request, before which nothing may be printed.
	 *
	 * @param string $bytes What the browser received ahead of the JSON, if it has looked.
	 * @return list<Finding>
	 */
	public static function stray_output( string $bytes = '' ): array {
		$origin = StrayOutput::origin();
		if ( null === $origin && '' === $bytes ) {
			return [];
		}
		$advice = [
			/* translators: %s: Some text. */
			'' === $bytes ? '' : sprintf( __( 'Answers begin with %s.', 'selu-bridge' ), self::quoted( $bytes ) ),
			str_starts_with( $bytes, "\u{FEFF}" ) ? __( 'That is a byte order mark: save the file as UTF-8 without one.', 'selu-bridge' ) : '',
			/* translators: %s: A file and a line number. */
			null === $origin ? '' : sprintf( __( 'The output starts at %s. Because of it every answer has the status 200 and loses its headers.', 'selu-bridge' ), $origin ),
			__( 'Agents may fail to connect, and downloads are refused. Update or deactivate the plugin or theme that prints it.', 'selu-bridge' ),
		];
		return [ Finding::critical( __( 'A plugin or theme prints something before WordPress answers', 'selu-bridge' ), implode( ' ', array_filter( $advice ) ) ) ];
	}

	/**
	 * @param array<array-key, mixed> $answer A response that is not WordPress's JSON: its `status`, its `server` and
	 *                                        `challenge` (WWW-Authenticate) headers, and the start of its `page`.
	 */
	public static function in_front( array $answer ): Finding {
		$text   = static fn ( string $key ): string => is_string( $answer[ $key ] ?? null ) ? $answer[ $key ] : '';
		$status = is_int( $answer['status'] ?? null ) ? $answer['status'] : 0;
		$title  = [];
		preg_match( '~<title[^>]*>([^<]*)~i', $text( 'page' ), $title );
		$signs = array_filter( [ $text( 'server' ), $text( 'challenge' ), html_entity_decode( trim( $title[1] ?? wp_strip_all_tags( $text( 'page' ), true ) ) ) ] );

		[ $label, $remedy ] = match ( true ) {
			401 === $status                             => [
				__( 'A password prompt in front of the site answers in its place', 'selu-bridge' ),
				__( 'Agents cannot pass it, because their own password uses the same header. Switch it off, or exempt the REST API from it.', 'selu-bridge' ),
			],
			in_array( $status, [ 403, 406, 429 ], true ) => [
				__( 'A firewall or bot check answers in the site’s place', 'selu-bridge' ),
				__( 'Let requests to the REST API through it.', 'selu-bridge' ),
			],
			$status >= 500                              => [
				__( 'A proxy, a maintenance mode or an error page answers in the site’s place', 'selu-bridge' ),
				__( 'End the maintenance mode, or look into the server’s error log.', 'selu-bridge' ),
			],
			default                                     => [
				__( 'A web page answers in place of the REST API', 'selu-bridge' ),
				__( 'Exempt the REST API from any “coming soon” page, login page or cache, and save Settings → Permalinks once.', 'selu-bridge' ),
			],
		};
		/* translators: 1: An HTTP status, 2: Its server's name and its title. */
		$seen = sprintf( __( 'The answer was HTTP %1$d, from %2$s.', 'selu-bridge' ), $status, implode( ', ', array_map( self::quoted( ... ), $signs ) ) );
		return Finding::critical( $label, "{$seen} {$remedy}" );
	}

	/**
	 * The text in quotes, with invisible characters as their bytes.
	 */
	private static function quoted( string $text ): string {
		$bytes = static fn ( array $found ): string => '\x' . implode( '\x', str_split( strtoupper( bin2hex( (string) $found[0] ) ), 2 ) );
		return '“' . (string) preg_replace_callback( '/\p{C}+/u', $bytes, mb_substr( $text, 0, self::SHOWN_CHARACTERS ) ) . '”';
	}
}
