<?php
/**
 * An object cache in Redis, for machines that lack the Redis Object Cache plugin. Like that plugin, it keeps what it
 * has read for the rest of the request. WordPress supplies the functions that are missing here.
 */

declare( strict_types=1 );

// @mago-expect lint:file-name WordPress fixes the name.
final class RedisTestCache {
	public readonly Redis $redis;
	public array $held   = [];
	public array $global = [];
	public array $local  = [];
	public int $blog     = 1;

	public function __construct() {
		$this->redis = new Redis();
		$this->redis->connect( WP_REDIS_PATH );
	}

	public function name( mixed $key, mixed $group ): string {
		return ( in_array( $group, $this->global, true ) ? 0 : $this->blog ) . ':' . ( '' === $group ? 'default' : $group ) . ":{$key}";
	}

	/**
	 * @param list<string> $condition Redis's "nx" or "xx", or nothing.
	 */
	public function store( mixed $key, mixed $data, mixed $group, mixed $expire, array $condition ): bool {
		$name      = $this->name( $key, $group );
		$is_stored = in_array( $group, $this->local, true )
			? [ array_key_exists( $name, $this->held ) ? 'nx' : 'xx' ] !== $condition
			: $this->redis->set( $name, serialize( $data ), $condition + ( $expire > 0 ? [ 'ex' => (int) $expire ] : [] ) );
		if ( $is_stored ) {
			$this->held[ $name ] = serialize( $data );
		}
		return $is_stored;
	}
}

function wp_cache_init() {
	$GLOBALS['wp_object_cache'] = new RedisTestCache();
}

function wp_cache_get( $key, $group = '', $force = false, &$found = null ) {
	$cache = $GLOBALS['wp_object_cache'];
	$name  = $cache->name( $key, $group );
	$text  = $cache->held[ $name ] ?? false;
	if ( ( $force || false === $text ) && ! in_array( $group, $cache->local, true ) ) {
		$text = $cache->redis->get( $name );
	}
	$found = false !== $text;
	if ( $found ) {
		$cache->held[ $name ] = $text;
	}
	return $found ? unserialize( $text ) : false;
}

function wp_cache_set( $key, $data, $group = '', $expire = 0 ) {
	return $GLOBALS['wp_object_cache']->store( $key, $data, $group, $expire, [] );
}

function wp_cache_add( $key, $data, $group = '', $expire = 0 ) {
	return ! wp_suspend_cache_addition() && $GLOBALS['wp_object_cache']->store( $key, $data, $group, $expire, [ 'nx' ] );
}

function wp_cache_replace( $key, $data, $group = '', $expire = 0 ) {
	return $GLOBALS['wp_object_cache']->store( $key, $data, $group, $expire, [ 'xx' ] );
}

function wp_cache_incr( $key, $offset = 1, $group = '' ) {
	$value = max( 0, (int) wp_cache_get( $key, $group, true ) + $offset );
	return wp_cache_replace( $key, $value, $group ) ? $value : false;
}

function wp_cache_decr( $key, $offset = 1, $group = '' ) {
	return wp_cache_incr( $key, -$offset, $group );
}

function wp_cache_delete( $key, $group = '' ) {
	$cache = $GLOBALS['wp_object_cache'];
	$name  = $cache->name( $key, $group );
	unset( $cache->held[ $name ] );
	return 1 === $cache->redis->del( $name );
}

function wp_cache_flush_runtime() {
	$GLOBALS['wp_object_cache']->held = [];
	return true;
}

function wp_cache_flush() {
	return wp_cache_flush_runtime() && $GLOBALS['wp_object_cache']->redis->flushDB();
}

function wp_cache_supports( $feature ) {
	return 'flush_runtime' === $feature;
}

function wp_cache_add_global_groups( $groups ) {
	array_push( $GLOBALS['wp_object_cache']->global, ...(array) $groups );
}

function wp_cache_add_non_persistent_groups( $groups ) {
	array_push( $GLOBALS['wp_object_cache']->local, ...(array) $groups );
}

function wp_cache_switch_to_blog( $blog_id ) {
	$GLOBALS['wp_object_cache']->blog = (int) $blog_id;
}

function wp_cache_close() {
	return true;
}
