<?php

declare( strict_types=1 );

namespace SeluBridge\Rest;

use SeluBridge\Abilities\CurrentRequest;
use SeluBridge\Auth\SignIn;
use SeluBridge\Calls\Gate;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Files\Download;
use SeluBridge\Files\FileStore;
use SeluBridge\Files\MediaLibrary;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Urls;
use WP_REST_Request;

/**
 * The routes that upload a private file, download it and copy it to the media library.
 */
final class FileRoutes {
	private const FILE = '/files/(?P<name>[a-z0-9-]+)';

	public static function register(): void {
		$id = Route::text( 'name', 'The file’s artifact_id.' );
		Route::for_users( 'POST', '/files', self::upload( ... ), Route::text( 'file', 'The file, as multipart/form-data.' ) );
		Route::for_users( 'POST', self::FILE . '/media', static fn ( WP_REST_Request $request ): array => MediaLibrary::save( wp_get_current_user(), Route::name( $request ) ), $id );
		// download() checks the login itself, because a link in a browser carries no nonce.
		Route::add( 'GET', self::FILE, self::download( ... ), $id, [ 'permission_callback' => '__return_true' ] );
	}

	/**
	 * Takes only multipart uploads, because WordPress reads any other body into memory.
	 *
	 * @return array<array-key, mixed>
	 */
	private static function upload( WP_REST_Request $request ): array {
		if ( ! Gate::enables_any( CurrentRequest::caller(), Catalog::current()->tools ) ) {
			throw new Failure( 'forbidden', __( 'You have no tool that could take a file.', 'selu-bridge' ), 403 );
		}
		$file  = (array) ( $request->get_file_params()['file'] ?? [] );
		$limit = wp_max_upload_size();
		if ( UPLOAD_ERR_INI_SIZE === ( $file['error'] ?? null ) || ( [] === $file && (int) $request->get_header( 'content_length' ) > $limit ) ) {
			throw Failure::upload_too_large();
		}
		$path = $file['tmp_name'] ?? '';
		if ( UPLOAD_ERR_OK !== ( $file['error'] ?? null ) || ! is_uploaded_file( $path ) ) {
			throw Failure::invalid( __( 'No file arrived. Send one as multipart/form-data, in the field “file”.', 'selu-bridge' ) );
		}
		return ( new FileStore( wp_get_current_user() ) )->put( $path, $file['name'] ?? '', $file['type'] ?? '' );
	}

	private static function download( WP_REST_Request $request ): never {
		$id = Route::name( $request );
		if ( ! is_user_logged_in() ) {
			self::log_in_by_cookie( $request, $id );
		}
		( new FileStore( wp_get_current_user() ) )->with_copy( $id, Download::send( ... ) );
		exit;
	}

	/**
	 * Safe without a nonce: a download changes nothing, and no other site can read the response.
	 */
	private static function log_in_by_cookie( WP_REST_Request $request, string $id ): void {
		$user = wp_validate_auth_cookie( '', 'logged_in' );
		if ( false !== $user ) {
			wp_set_current_user( $user );
		} elseif ( str_contains( (string) $request->get_header( 'accept' ), 'text/html' ) ) {
			wp_safe_redirect( SignIn::login_url( Urls::file( $id ) ) );
			exit;
		} else {
			throw new Failure( 'forbidden', __( 'Log in as the user whose file this is.', 'selu-bridge' ), 401 );
		}
	}
}
