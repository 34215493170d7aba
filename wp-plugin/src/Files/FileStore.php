<?php

declare( strict_types=1 );

namespace SeluBridge\Files;

use SeluBridge\Sidecar\Client;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Sidecar\DeletedUsers;
use SeluBridge\Sidecar\SiteIdentity;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Urls;
use WP_User;

/**
 * One user's private files. The sidecar keeps them until they expire; PHP only streams them.
 */
final class FileStore {
	public function __construct( private readonly WP_User $user ) {
	}

	/**
	 * @return array<array-key, mixed> Its artifact_id, name, type, size, expiry and url.
	 */
	public function put( string $path, string $filename, string $mime_type ): array {
		$query = $this->owner() + [ 'filename' => $filename, 'mime_type' => $mime_type ];
		return self::with_url( ( new Client( Connection::current() ) )->upload( $path, $query ) );
	}

	/**
	 * @return array<array-key, mixed> As from put().
	 * @mago-ignore lint:use-wp-functions WP_Filesystem may ask for an FTP login.
	 */
	public function put_text( string $text, string $filename, string $mime_type ): array {
		$path = Download::temporary_file();
		return strlen( $text ) === file_put_contents( $path, $text )
			? $this->put( $path, $filename, $mime_type )
			: throw new Failure( 'storage_full', __( 'PHP could not write a temporary file.', 'selu-bridge' ), 507 );
	}

	/**
	 * Downloads a file, and passes the temporary copy's path, name and type to `$use`.
	 *
	 * @template T
	 * @param callable(string, string, string): T $use
	 * @return T
	 */
	public function with_copy( string $id, callable $use ): mixed {
		$copy = Download::temporary_file();
		[ $filename, $mime_type ] = ( new Client( Connection::current() ) )->download( $id, $this->owner(), $copy );
		return $use( $copy, $filename, $mime_type );
	}

	/**
	 * Adds a download URL to each file that the sidecar collected from a result.
	 *
	 * @param array<array-key, mixed> $ids The files that it collected. Any other entry could be made up by the capability.
	 */
	public static function with_urls( mixed $result, array $ids ): mixed {
		if ( [] === $ids || ! is_array( $result ) ) {
			return $result;
		}
		$link = static fn ( mixed $entry ): mixed => is_array( $entry ) && in_array( $entry['artifact_id'] ?? null, $ids, true ) ? self::with_url( $entry ) : $entry;
		if ( array_key_exists( 'artifact', $result ) ) {
			$result['artifact'] = $link( $result['artifact'] );
		}
		if ( is_array( $result['artifacts'] ?? null ) ) {
			$result['artifacts'] = array_map( $link, $result['artifacts'] );
		}
		return $result;
	}

	/**
	 * @param array<array-key, mixed> $file
	 * @return array<array-key, mixed>
	 */
	private static function with_url( array $file ): array {
		return $file + [ 'url' => Urls::file( (string) ( $file['artifact_id'] ?? '' ) ) ];
	}

	/**
	 * Files belong to the user, not the session, so that a browser can fetch what an agent has made.
	 *
	 * @return array{site: string, user: string}
	 */
	private function owner(): array {
		return [
			'site' => SiteIdentity::id(),
			'user' => DeletedUsers::name_for( $this->user->ID ),
		];
	}
}
