<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

/**
 * Runs work after the response has been sent. Where PHP cannot do that, the work runs at once.
 */
final class AfterResponse {
	/** @var list<callable(): void> */
	private static array $waiting = [];

	/**
	 * @param callable(): void $work
	 */
	public static function run( callable $work ): void {
		if ( ! wp_is_serving_rest_request() || ! function_exists( 'fastcgi_finish_request' ) || self::is_on_another_site() || did_action( 'shutdown' ) > 0 ) {
			$work();
			return;
		}
		self::$waiting[] = $work;
		ignore_user_abort( true );
		// Last of all, so that no other plugin's output is cut off.
		add_action( 'shutdown', [ self::class, 'finish' ], PHP_INT_MAX );
		// Sets up __destruct(). PHP destroys the newest global first, so $wpdb still exists then.
		$GLOBALS['selu_bridge_after_response'] ??= new self();
	}

	/**
	 * Runs the queued work now, so that a later call in the same request finds the earlier ones in the ledger.
	 */
	public static function flush(): void {
		if ( ! self::is_on_another_site() ) {
			self::run_queue();
		}
	}

	public static function finish(): void {
		fastcgi_finish_request();
		self::run_queue();
	}

	/**
	 * Runs the work even if another plugin exits in its shutdown callback, which skips ours.
	 */
	public function __destruct() {
		self::run_queue();
	}

	private static function run_queue(): void {
		while ( [] !== self::$waiting ) {
			array_shift( self::$waiting )();
		}
	}

	private static function is_on_another_site(): bool {
		return is_multisite() && ms_is_switched();
	}
}
