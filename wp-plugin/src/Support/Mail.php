<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

/**
 * Sends the plugin's emails. They are plain text, even if the site sends its own as HTML.
 */
final class Mail {
	/**
	 * @param list<string> $addresses Each gets a mail of its own.
	 * @return bool Whether the site's mailer took all of them.
	 */
	public static function send( array $addresses, string $subject, string ...$paragraphs ): bool {
		$subject = sprintf( '[%s] %s', (string) wp_parse_url( home_url(), PHP_URL_HOST ), (string) preg_replace( '/\s+/', ' ', $subject ) );
		$plain   = static fn (): string => 'text/plain';
		add_filter( 'wp_mail_content_type', $plain, PHP_INT_MAX );
		$taken = array_filter( $addresses, static fn ( string $address ): mixed => wp_mail( $address, $subject, implode( "\n\n", $paragraphs ), [ 'Content-Type: text/plain; charset=UTF-8' ] ) );
		remove_filter( 'wp_mail_content_type', $plain, PHP_INT_MAX );
		return $taken === $addresses;
	}
}
