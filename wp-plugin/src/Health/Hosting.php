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
	 * @param ProbeAnswer $answer A response that is not WordPress's JSON.
	 */
	public static function in_front( ProbeAnswer $answer ): Finding {
		$status = $answer->status;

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
		return Finding::critical( $label, "{$answer->describe()} {$remedy}" );
	}

	/**
	 * The text in quotes, with invisible characters as their bytes.
	 */
	public static function quoted( string $text ): string {
		$bytes = static fn ( array $found ): string => '\x' . implode( '\x', str_split( strtoupper( bin2hex( (string) $found[0] ) ), 2 ) );
		return '“' . (string) preg_replace_callback( '/\p{C}+/u', $bytes, mb_substr( $text, 0, self::SHOWN_CHARACTERS ) ) . '”';
	}
}
