<?php

declare( strict_types=1 );

namespace SeluBridge\Auth;

use SeluBridge\Json;
use SeluBridge\Support\Record;
use SeluBridge\Support\Sql;
use SeluBridge\Support\Uuid;

/**
 * The table of connected agents. An ended connection stays for as long as the ledger may name it.
 */
final class AgentConnections {
	/** A connection ends when its agent has not renewed a token for this long. */
	public const IDLE_SECONDS = 90 * 86_400;

	private const MOST_PER_USER    = 20;
	private const MOST_USERS_FOUND = 500;
	private const NOTE_USE_SECONDS = 300;
	/** Times are seconds since 1970. The name is JSON in ASCII, which every table can hold. */
	private const COLUMNS = '
		id char(36) NOT NULL,
		user_id bigint(20) unsigned NOT NULL,
		client_id text NOT NULL,
		name text NOT NULL,
		returns_to varchar(255) NOT NULL,
		created_at bigint(20) NOT NULL,
		used_at bigint(20) NOT NULL,
		ends_at bigint(20) NOT NULL,
		PRIMARY KEY  (id),
		KEY user_id (user_id),
		KEY ends_at (ends_at)
	';

	public static function install(): void {
		Sql::install( 'connections', self::COLUMNS );
	}

	/**
	 * If the user has too many already, those that were unused longest end.
	 *
	 * @return string The new connection's id.
	 */
	public static function add( int $user, string $client_id, string $name, string $returns_to ): string {
		foreach ( array_slice( self::active_of( $user ), self::MOST_PER_USER - 1 ) as $surplus ) {
			self::end( $surplus->id );
		}
		$id    = Uuid::random();
		$query = 'INSERT INTO {connections} ( id, user_id, client_id, name, returns_to, created_at, used_at, ends_at ) VALUES ( %s, %d, %s, %s, %s, %d, %d, %d )';
		Sql::change( $query, $id, $user, $client_id, Json::encode( $name, 0 ), $returns_to, time(), time(), time() + self::IDLE_SECONDS );
		return $id;
	}

	public static function find( string $id ): ?AgentConnection {
		return self::where( 'id = %s', $id )[0] ?? null;
	}

	public static function find_active( string $id ): ?AgentConnection {
		return self::where( 'id = %s AND ends_at > %d', $id, time() )[0] ?? null;
	}

	/**
	 * @return list<AgentConnection> The one that was used last comes first.
	 */
	public static function active_of( int $user ): array {
		return self::where( 'user_id = %d AND ends_at > %d ORDER BY used_at DESC', $user, time() );
	}

	/**
	 * @return list<AgentConnection>
	 */
	public static function where( string $condition, int|string ...$values ): array {
		return array_map( static fn ( array $row ): AgentConnection => new AgentConnection( $row ), Sql::rows( "SELECT * FROM {connections} WHERE {$condition}", ...$values ) );
	}

	/**
	 * @return array{string, list<int|string>} A condition for the active connections of a user or an agent, and its values.
	 */
	public static function matching( string $search ): array {
		if ( '' === $search ) {
			return [ 'ends_at > %d', [ time() ] ];
		}
		$query = [ 'search' => "*{$search}*", 'search_columns' => [ 'user_login', 'user_email', 'display_name' ], 'fields' => 'ID', 'blog_id' => 0, 'number' => self::MOST_USERS_FOUND, 'count_total' => false ];
		$users = implode( ',', wp_parse_id_list( [ 0, ...array_values( get_users( $query ) ) ] ) );
		// Names are stored as JSON.
		$like = '%' . addcslashes( substr( Json::encode( $search, 0 ), 1, -1 ), '_%\\' ) . '%';
		return [ "ends_at > %d AND ( user_id IN ( {$users} ) OR name LIKE %s OR returns_to LIKE %s )", [ time(), $like, $like ] ];
	}

	public static function note_use( AgentConnection $connection ): void {
		if ( $connection->used_at < time() - self::NOTE_USE_SECONDS ) {
			Sql::change( 'UPDATE {connections} SET used_at = %d WHERE id = %s', time(), $connection->id );
		}
	}

	/**
	 * A connection that has ended meanwhile stays ended.
	 */
	public static function extend( string $id ): void {
		Sql::change( 'UPDATE {connections} SET ends_at = %d WHERE id = %s AND ends_at > %d', time() + self::IDLE_SECONDS, $id, time() );
	}

	/**
	 * Its tokens stop working at once, and its waiting and running calls are cancelled.
	 */
	public static function end( string $id ): void {
		// A minute back, so that it has also ended for a server whose clock is behind.
		Sql::change( 'UPDATE {connections} SET ends_at = LEAST( ends_at, %d ) WHERE id = %s', time() - MINUTE_IN_SECONDS, $id );
		Record::delete_owned( $id );
		// Internal: not a hook for other plugins.
		do_action( 'selu_bridge_connection_ended' );
	}

	/**
	 * @return int How many connections the user had, including ended ones.
	 */
	public static function erase( int $user ): int {
		if ( ! SignIn::has_tables() ) {
			return 0;
		}
		foreach ( self::active_of( $user ) as $connection ) {
			self::end( $connection->id );
		}
		// Codes that no agent has exchanged yet.
		Record::delete_owned( "user:{$user}" );
		return Sql::change( 'DELETE FROM {connections} WHERE user_id = %d', $user );
	}

	public static function delete_ended_before( int $time ): void {
		Sql::change( 'DELETE FROM {connections} WHERE ends_at < %d', $time );
	}
}
