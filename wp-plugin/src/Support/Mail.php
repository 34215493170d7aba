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
		return self::deliver( $addresses, $subject, implode( "\n\n", $paragraphs ), [] );
	}

	/**
	 * The attachment is a real file for a moment, because plugins that replace WordPress's mailer take only those.
	 *
	 * @mago-ignore lint:use-wp-functions
	 */
	public static function send_with_file( string $address, string $subject, string $text, string $name, string $content ): bool {
		$path = get_temp_dir() . Uuid::random() . "-{$name}";
		try {
			return self::deliver( [ $address ], $subject, $text, false === file_put_contents( $path, $content ) ? [] : [ $name => $path ] );
		} finally {
			wp_delete_file( $path );
		}
	}

	/**
	 * @param list<string>          $addresses
	 * @param array<string, string> $files     Paths by the names that they are attached under.
	 */
	private static function deliver( array $addresses, string $subject, string $text, array $files ): bool {
		$subject = (string) preg_replace( '/\s+/', ' ', sprintf( '[%s] %s', Readable::site_name(), $subject ) );
		$plain   = static fn (): string => 'text/plain';
		add_filter( 'wp_mail_content_type', $plain, PHP_INT_MAX );
		$taken = array_filter( $addresses, static fn ( string $address ): mixed => wp_mail( $address, $subject, $text, [ 'Content-Type: text/plain; charset=UTF-8' ], $files ) );
		remove_filter( 'wp_mail_content_type', $plain, PHP_INT_MAX );
		return $taken === $addresses;
	}
}
