<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

/**
 * Runs work on several sites of a network.
 */
final class Sites {
	/**
	 * Runs it on the current site, and on each other one where the user has a role.
	 *
	 * @template T
	 * @param callable(): T $work
	 * @return list<T>
	 */
	public static function each_of( int $user, callable $work ): array {
		$results = [ $work() ];
		foreach ( array_diff( array_keys( get_blogs_of_user( $user, true ) ), [ get_current_blog_id() ] ) as $site ) {
			switch_to_blog( (int) $site );
			try {
				$results[] = $work();
			} finally {
				restore_current_blog();
			}
		}
		return $results;
	}
}
