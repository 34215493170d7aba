<?php

declare( strict_types=1 );

namespace SeluBridge\Health;

/**
 * What the administrator's browser got for one test request.
 */
final class ProbeAnswer {
	/** 0 if there was no answer. */
	public readonly int $status;
	public readonly string $server;
	/** The header WWW-Authenticate. */
	public readonly string $challenge;
	/** The start of the body. */
	public readonly string $page;

	public function __construct( mixed $seen ) {
		$seen            = is_array( $seen ) ? $seen : [];
		$text            = static fn ( string $key ): string => is_string( $seen[ $key ] ?? null ) ? $seen[ $key ] : '';
		$this->status    = is_int( $seen['status'] ?? null ) ? $seen['status'] : 0;
		$this->server    = $text( 'server' );
		$this->challenge = $text( 'challenge' );
		$this->page      = $text( 'page' );
	}

	/**
	 * @return string|null Null unless the body is a JSON object with this text in it.
	 */
	public function member( string $name ): ?string {
		$json = json_decode( $this->page, true );
		return is_array( $json ) && is_string( $json[ $name ] ?? null ) ? $json[ $name ] : null;
	}

	/**
	 * Says in a sentence what answered.
	 */
	public function describe(): string {
		$title = [];
		preg_match( '~<title[^>]*>([^<]*)~i', $this->page, $title );
		$signs = array_filter( [ $this->server, $this->challenge, html_entity_decode( trim( $title[1] ?? wp_strip_all_tags( $this->page, true ) ) ) ] );
		return 0 === $this->status
			? __( 'This browser got no answer.', 'selu-bridge' )
			/* translators: 1: An HTTP status, 2: Its server's name and its title. */
			: sprintf( __( 'The answer was HTTP %1$d, from %2$s.', 'selu-bridge' ), $this->status, implode( ', ', array_map( Hosting::quoted( ... ), $signs ) ) );
	}
}
