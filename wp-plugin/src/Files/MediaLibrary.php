<?php

declare( strict_types=1 );

namespace SeluBridge\Files;

use SeluBridge\Support\Failure;
use WP_Post;
use WP_User;

/**
 * Copies files between the media library and a user's private files.
 */
final class MediaLibrary {
	private const MAX_ATTACHMENTS = 20;

	/**
	 * Sends the media items among a call's attachments to the sidecar.
	 *
	 * @return array<array-key, mixed> The sidecar's file id, by media item id.
	 * @throws Failure If the user may not read one of them.
	 */
	public static function upload_attachments( WP_User $user, mixed $input ): array {
		$ids = [];
		foreach ( (array) ( ( (array) $input )['attachments'] ?? [] ) as $attachment ) {
			$id = ( (array) $attachment )['artifact_id'] ?? null;
			if ( is_string( $id ) && 1 === preg_match( '/^[1-9][0-9]{0,17}$/D', $id ) ) {
				$ids[ $id ] = (int) $id;
			}
		}
		// The sidecar refuses a call with more, so sending the rest would be wasted.
		return array_map( static fn ( int $id ): string => self::upload( $user, $id ), array_slice( $ids, 0, self::MAX_ATTACHMENTS + 1, true ) );
	}

	/**
	 * @return array{id: int, url: string}
	 * @throws Failure If the user may not, or WordPress does not take this kind of file.
	 */
	public static function save( WP_User $user, string $id ): array {
		if ( ! user_can( $user, 'upload_files' ) ) {
			throw new Failure( 'forbidden', __( 'Your role may not add files to the media library.', 'selu-bridge' ), 403 );
		}
		foreach ( [ 'file', 'image', 'media' ] as $part ) {
			require_once ABSPATH . "wp-admin/includes/{$part}.php";
		}
		return ( new FileStore( $user ) )->with_copy(
			$id,
			static function ( string $path, string $filename ): array {
				$name = pathinfo( $filename );
				// Anyone with the URL can fetch a library file, so the name gets a random part.
				$file  = [
					'name'     => $name['filename'] . '-' . wp_generate_password( 16, false ) . '.' . ( $name['extension'] ?? '' ),
					'tmp_name' => $path,
				];
				$saved = media_handle_sideload( $file, 0, wp_slash( sanitize_text_field( $name['filename'] ) ), [ 'post_status' => 'private' ] );
				return is_int( $saved )
					? [ 'id' => $saved, 'url' => (string) wp_get_attachment_url( $saved ) ]
					: throw Failure::invalid( $saved->get_error_message() );
			}
		);
	}

	private static function upload( WP_User $user, int $id ): string {
		$item = get_post( $id );
		// The same error for a missing item and a forbidden one, so that ids cannot be probed.
		if ( ! $item instanceof WP_Post || ! self::may_read( $user, $item ) ) {
			/* translators: %d: An attachment's ID. */
			throw new Failure( 'unknown_file', sprintf( __( 'The media library has no item %d that you may read.', 'selu-bridge' ), $id ), 404 );
		}
		$path = (string) get_attached_file( $id );
		if ( ! is_file( $path ) || ! is_readable( $path ) ) {
			/* translators: %d: An attachment's ID. */
			throw new Failure( 'unknown_file', sprintf( __( 'The file of media item %d is not on this server. Upload it instead.', 'selu-bridge' ), $id ), 404 );
		}
		return (string) ( new FileStore( $user ) )->put( $path, wp_basename( $path ), $item->post_mime_type )['artifact_id'];
	}

	private static function may_read( WP_User $user, WP_Post $item ): bool {
		// read_post ignores a parent post's password.
		$is_locked = 0 !== $item->post_parent && post_password_required( $item->post_parent );
		return 'attachment' === $item->post_type && user_can( $user, $is_locked ? 'edit_post' : 'read_post', $item->ID );
	}
}
