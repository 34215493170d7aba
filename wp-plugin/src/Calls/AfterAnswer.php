<?php

declare( strict_types=1 );

namespace SeluBridge\Calls;

/**
 * Work that a caller need not wait for. Where PHP cannot answer first, it is done at once.
 */
final class AfterAnswer {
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
		// PHP destroys the newest global first, so the database is still there.
		$GLOBALS['selu_bridge_after_answer'] ??= new self();
	}

	/**
	 * For a later call in the same request, which must find the earlier ones in the ledger.
	 */
	public static function catch_up(): void {
		if ( ! self::is_on_another_site() ) {
			self::work_off();
		}
	}

	public static function finish(): void {
		fastcgi_finish_request();
		self::work_off();
	}

	/**
	 * Another plugin may exit in its own shutdown callback, and then ours is never reached.
	 */
	public function __destruct() {
		self::work_off();
	}

	private static function work_off(): void {
		while ( [] !== self::$waiting ) {
			array_shift( self::$waiting )();
		}
	}

	private static function is_on_another_site(): bool {
		return is_multisite() && ms_is_switched();
	}
}
