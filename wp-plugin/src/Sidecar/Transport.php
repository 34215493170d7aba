<?php

declare( strict_types=1 );

namespace SeluBridge\Sidecar;

use CurlHandle;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Sql;
use WP_Error;

/**
 * Sends one HTTP request to the sidecar. On a failure it reports whether the request was sent, and so whether a tool
 * may have run.
 *
 * @mago-ignore lint:use-wp-functions WordPress has no connect timeout, and hides how far a request got.
 */
final class Transport {
	private const CONNECT_SECONDS = 3;

	private ?CurlHandle $handle = null;
	/** @var resource|null */
	private mixed $upload = null;
	private int $upload_bytes = 0;
	private bool $has_timed_out = false;

	public function __construct( private readonly Connection $connection, private readonly int|float $seconds ) {
	}

	/**
	 * Sends a file as the body, which cURL reads from disk as it goes.
	 */
	public function send_file( string $path, string $file ): Response {
		$stream = function_exists( 'curl_init' ) ? fopen( $file, 'rb' ) : false;
		if ( false === $stream ) {
			throw new Failure( 'unknown_file', __( 'PHP cannot send the file. It needs the curl extension, and the right to read it.', 'selu-bridge' ), 500 );
		}
		$this->upload       = $stream;
		$this->upload_bytes = (int) filesize( $file );
		try {
			// As a GET, so that WordPress sets no body of its own.
			return $this->send( $path, [ 'method' => 'GET' ] );
		} finally {
			fclose( $stream );
		}
	}

	/**
	 * @param array<string, mixed> $options Of wp_remote_request().
	 */
	public function send( string $path, array $options ): Response {
		Silence::check( $this->connection );
		$response = $this->request( $path, $options );
		if ( is_wp_error( $response ) ) {
			throw $this->failure( $response );
		}
		FirstFailures::after_response( $this->connection, $response );
		return new Response( $response );
	}

	/**
	 * Whether a GET request has no answer in time.
	 */
	public function times_out( string $path ): bool {
		$this->request( $path, [ 'method' => 'GET' ] );
		return $this->has_timed_out;
	}

	/**
	 * @param array<array-key, mixed> $extra
	 */
	public static function unreachable( string $cause, string $ran, array $extra = [] ): Failure {
		/* translators: %s: The cause. */
		return new Failure( 'sidecar_unreachable', sprintf( __( 'WordPress cannot reach the Selu Bridge sidecar: %s.', 'selu-bridge' ), $cause ), 502, $ran, $extra );
	}

	/**
	 * @param array<string, mixed> $options
	 * @return array<array-key, mixed>|WP_Error
	 */
	private function request( string $path, array $options ): array|WP_Error {
		if ( ! $this->connection->is_set() ) {
			throw new Failure( 'sidecar_unreachable', __( 'No sidecar is connected. An administrator can connect one under Selu Bridge → Settings.', 'selu-bridge' ), 502 );
		}
		try {
			$resolved = PlainHttp::vetted( $this->connection );
		} catch ( Failure $failure ) {
			FirstFailures::note( $this->connection, FirstFailures::UNREACHABLE );
			throw $failure;
		}
		$url = $this->connection->url . $path;
		// Both hooks check the URL, because other plugins can make requests while they are added.
		$configure = function ( CurlHandle $handle, mixed $_options, string $to ) use ( $url, $resolved ): void {
			if ( $to === $url ) {
				$this->configure_curl( $handle );
				curl_setopt( $handle, CURLOPT_RESOLVE, $resolved );
			}
		};
		$direct = fn ( mixed $use_proxy, string $to ): mixed => $to === $url && $this->connection->is_loopback() ? false : $use_proxy;
		add_action( 'http_api_curl', $configure, 10, 3 );
		add_filter( 'pre_http_send_through_proxy', $direct, 10, 2 );
		$began = hrtime( true );
		// Not the "safe" variant, which refuses the private addresses where sidecars live.
		$response = wp_remote_request(
			$url,
			$options + [
				'method'      => 'POST',
				'timeout'     => $this->seconds,
				// A redirect would carry the token elsewhere.
				'redirection' => 0,
				'headers'     => [
					'Authorization' => "Bearer {$this->connection->token}",
					'Content-Type'  => null === $this->upload ? 'application/json' : 'application/octet-stream',
					// Otherwise cURL waits for "100 Continue" before it sends a large body.
					'Expect'        => '',
				],
			]
		);
		remove_action( 'http_api_curl', $configure );
		remove_filter( 'pre_http_send_through_proxy', $direct );
		// By the clock, because without cURL WordPress does not say why a request failed.
		$this->has_timed_out = is_wp_error( $response ) && ( hrtime( true ) - $began ) / 1e9 >= 0.9 * min( $this->seconds, self::CONNECT_SECONDS );
		if ( $this->has_timed_out && Sql::is_reachable() ) {
			Silence::note( $this->connection );
		}
		if ( is_wp_error( $response ) ) {
			FirstFailures::note( $this->connection, FirstFailures::UNREACHABLE );
		}
		return $response;
	}

	private function configure_curl( CurlHandle $handle ): void {
		$this->handle = $handle;
		curl_setopt( $handle, CURLOPT_CONNECTTIMEOUT, self::CONNECT_SECONDS );
		// WordPress rounds a time-out up to one second.
		curl_setopt_array( $handle, [ CURLOPT_TIMEOUT_MS => (int) ( $this->seconds * 1000 ), CURLOPT_NOSIGNAL => true ] );
		if ( $this->connection->is_loopback() ) {
			// cURL obeys an http_proxy variable even for loopback.
			curl_setopt( $handle, CURLOPT_NOPROXY, '*' );
		}
		// Verification is switched off only once the pin is set. Without cURL it stays on, and a self-signed
		// certificate fails.
		if ( '' !== $this->connection->pin && curl_setopt( $handle, CURLOPT_PINNEDPUBLICKEY, "sha256//{$this->connection->pin}" ) ) {
			curl_setopt_array( $handle, [ CURLOPT_SSL_VERIFYPEER => false, CURLOPT_SSL_VERIFYHOST => 0 ] );
		}
		if ( null !== $this->upload ) {
			curl_setopt_array(
				$handle,
				[
					CURLOPT_UPLOAD        => true,
					CURLOPT_CUSTOMREQUEST => 'POST',
					CURLOPT_INFILE        => $this->upload,
					CURLOPT_INFILESIZE    => $this->upload_bytes,
				]
			);
		}
	}

	private function failure( WP_Error $error ): Failure {
		$is_blocked = 'http_request_not_executed' === $error->get_error_code();
		$never_left = $is_blocked || ( null !== $this->handle && 0 === curl_getinfo( $this->handle, CURLINFO_REQUEST_SIZE ) );
		$cause      = match ( null === $this->handle ? 0 : curl_errno( $this->handle ) ) {
			CURLE_COULDNT_RESOLVE_HOST => __( 'its host name is unknown', 'selu-bridge' ),
			CURLE_COULDNT_CONNECT      => __( 'nothing accepts the connection, so it is probably not running', 'selu-bridge' ),
			CURLE_SSL_CACERT           => __( 'its TLS certificate is not trusted', 'selu-bridge' ),
			CURLE_SSL_PINNEDPUBKEYNOTMATCH => __( 'its TLS key is not the one that this site was paired with', 'selu-bridge' ),
			CURLE_OPERATION_TIMEDOUT   => sprintf(
				/* translators: %d: A number of seconds. */
				__( 'it gave no answer within %d seconds', 'selu-bridge' ),
				$never_left ? self::CONNECT_SECONDS : $this->seconds
			),
			default                    => $is_blocked
				? __( 'WP_HTTP_BLOCK_EXTERNAL forbids it. Add its host to WP_ACCESSIBLE_HOSTS in wp-config.php', 'selu-bridge' )
				: rtrim( $error->get_error_message(), '.' ),
		};
		return self::unreachable( $cause, $never_left ? 'no' : 'maybe' );
	}
}
