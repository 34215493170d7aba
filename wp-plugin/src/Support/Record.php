<?php

declare( strict_types=1 );

namespace SeluBridge\Support;

use SeluBridge\Json;
use SensitiveParameter;

/**
 * A stored value that expires, such as a token, a code or a counter. Not a transient, which an object cache may drop
 * or keep stale.
 *
 * A record is found by a hash of its name, so the name can be a secret. The hash includes the site's address, so a copy
 * of the site finds none of the original's records.
 */
final class Record {
	private const COLUMNS = '
		id char(64) NOT NULL,
		owner varchar(64) NOT NULL,
		data mediumtext NOT NULL,
		expires_at bigint(20) NOT NULL,
		PRIMARY KEY  (id),
		KEY owner (owner),
		KEY expires_at (expires_at)
	';

	/**
	 * @param string $owner Groups records for delete_owned(). At most 64 characters.
	 */
	public function __construct( private readonly string $kind, #[SensitiveParameter] private readonly string $name, private readonly string $owner = '' ) {
	}

	public static function install(): void {
		Sql::install( 'records', self::COLUMNS );
	}

	/**
	 * @return array<array-key, mixed>|null Null if there is none, or it has expired.
	 */
	public function get(): ?array {
		$rows = Sql::rows( 'SELECT data FROM {records} WHERE id = %s AND expires_at > %d', $this->id(), time() );
		return [] === $rows ? null : (array) json_decode( $rows[0]['data'], true );
	}

	/**
	 * @param array<array-key, mixed> $data
	 */
	public function put( array $data, int $seconds ): void {
		Sql::change( 'REPLACE INTO {records} ( id, owner, data, expires_at ) VALUES ( %s, %s, %s, %d )', $this->id(), $this->owner, Json::encode( $data, 0 ), time() + $seconds );
	}

	/**
	 * Changes the data, and keeps the time of expiry.
	 *
	 * @param array<array-key, mixed> $data
	 */
	public function update( array $data ): void {
		Sql::change( 'UPDATE {records} SET data = %s WHERE id = %s', Json::encode( $data, 0 ), $this->id() );
	}

	public function delete(): void {
		Sql::change( 'DELETE FROM {records} WHERE id = %s', $this->id() );
	}

	/**
	 * Runs the work while no other worker does so for this record.
	 *
	 * @template T
	 * @param callable(): T $work
	 * @return T
	 * @throws Failure If the other worker has not finished after the wait.
	 */
	public function locked( callable $work, int $wait_seconds = 10 ): mixed {
		return Lock::hold( "record:{$this->id()}", $work, $wait_seconds );
	}

	public function id(): string {
		return hash( 'sha256', Urls::site_address() . "\n{$this->kind}\n{$this->name}" );
	}

	/**
	 * @return list<array<array-key, mixed>> The data of each.
	 */
	public static function owned_by( string $owner ): array {
		$rows = Sql::rows( 'SELECT data FROM {records} WHERE owner = %s AND expires_at > %d', $owner, time() );
		return array_map( static fn ( array $row ): array => (array) json_decode( $row['data'], true ), $rows );
	}

	public static function delete_owned( string $owner ): int {
		return Sql::change( 'DELETE FROM {records} WHERE owner = %s', $owner );
	}

	public static function delete_all_but_newest( string $owner, int $kept ): void {
		foreach ( Sql::rows( 'SELECT id FROM {records} WHERE owner = %s ORDER BY expires_at DESC LIMIT %d, 10', $owner, $kept ) as $row ) {
			Sql::change( 'DELETE FROM {records} WHERE id = %s', $row['id'] );
		}
	}

	public static function delete_expired(): void {
		Sql::change( 'DELETE FROM {records} WHERE expires_at <= %d', time() );
	}
}
