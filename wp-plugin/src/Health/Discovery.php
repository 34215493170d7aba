<?php

declare( strict_types=1 );

namespace SeluBridge\Health;

use SeluBridge\Auth\AccessToken;
use SeluBridge\OAuth\Addresses;
use SeluBridge\Support\Urls;

/**
 * Walks the way to sign-in as a client would. The administrator's browser sends probes(), and findings() judges the
 * answers. No probe stores anything.
 */
final class Discovery {

	/** @var array<array-key, ProbeAnswer> */
	private readonly array $answers;

	/**
	 * @param array<array-key, mixed> $seen The answers, by the names of the probes.
	 */
	public function __construct( array $seen ) {
		$this->answers = array_map( static fn ( mixed $answer ): ProbeAnswer => new ProbeAnswer( $answer ), $seen + array_fill_keys( array_keys( self::probes() ), null ) );
	}

	/**
	 * @return array<string, array<string, mixed>> Each has a `url`, and options for JavaScript's fetch().
	 */
	public static function probes(): array {
		$json = [ 'Content-Type' => 'application/json' ];
		$post = static fn ( string $url, array $headers ): array => [ 'url' => $url, 'method' => 'POST', 'headers' => $headers, 'body' => '{}' ];
		return [
			'challenge' => $post( Addresses::resource(), $json ),
			'bearer'    => $post( Addresses::resource(), $json + [ 'Authorization' => 'Bearer ' . AccessToken::PREFIX . ConnectionTest::PROBE ] ),
			'resource'  => [ 'url' => Addresses::resource_metadata()[0] ],
			'server_0'  => [ 'url' => Addresses::server_metadata()[0] ],
			'server_1'  => [ 'url' => Addresses::server_metadata()[1] ],
			'server_2'  => [ 'url' => Addresses::server_metadata()[2] ],
			'register'  => $post( Addresses::endpoint( 'register' ), $json ),
			'exchange'  => $post( Addresses::endpoint( 'token' ), [ 'Content-Type' => 'application/x-www-form-urlencoded' ] ),
			'authorize' => [ 'url' => add_query_arg( [ 'client_id' => ConnectionTest::PROBE, 'redirect_uri' => rawurlencode( 'http://127.0.0.1:8000/callback' ) ], Addresses::endpoint( 'authorize' ) ) ],
			'page'      => [ 'url' => Urls::login_page( 'sign_in' ) ],
		];
	}

	/**
	 * @return list<Finding>
	 */
	public function findings(): array {
		return array_values( array_filter( [ $this->challenge(), $this->metadata(), $this->endpoints(), $this->page(), $this->hosted_agents() ] ) );
	}

	private function challenge(): Finding {
		$answer = $this->answers['challenge'];
		$label  = __( 'Agents are not told where to sign in', 'selu-bridge' );
		return match ( true ) {
			401 !== $answer->status => $this->blocked( $label, 'challenge' ),
			'' === $answer->challenge => Finding::critical( $label, __( 'The header WWW-Authenticate is missing from the answer. Ask your host to let it through.', 'selu-bridge' ) ),
			! str_contains( $answer->challenge, '"' . Addresses::resource_metadata()[0] . '"' ) => self::wrong_address( $answer->challenge ),
			! str_contains( $this->answers['bearer']->challenge, 'invalid_token' ) => Finding::critical(
				__( 'Tokens do not reach WordPress', 'selu-bridge' ),
				__( 'The web server drops the Authorization header. On Apache, save Settings → Permalinks once, or add “CGIPassAuth On” to .htaccess. Otherwise ask your host to pass that header on to PHP.', 'selu-bridge' )
			),
			default => Finding::good( __( 'Agents are told where to sign in', 'selu-bridge' ) ),
		};
	}

	/**
	 * A client takes the first of the server's three addresses that answers with 200.
	 */
	private function chosen_server(): string {
		return array_values( array_filter( [ 'server_0', 'server_1' ], fn ( string $name ): bool => 200 === $this->answers[ $name ]->status ) )[0] ?? 'server_2';
	}

	private function metadata(): Finding {
		$label    = __( 'Agents cannot read how to sign in', 'selu-bridge' );
		$resource = $this->answers['resource']->member( 'resource' );
		if ( Addresses::resource() !== $resource ) {
			return null === $resource ? $this->blocked( $label, 'resource' ) : self::wrong_address( $resource );
		}
		$first  = $this->chosen_server();
		$issuer = $this->answers[ $first ]->member( 'issuer' );
		/* translators: %s: A web address. */
		$taken = __( 'Something else answers at %s. Have that plugin, cache or host pass the address on to WordPress, or answer it with 404.', 'selu-bridge' );
		return match ( true ) {
			Addresses::issuer() === $issuer => Finding::good( __( 'Agents can read how to sign in', 'selu-bridge' ) ),
			'server_2' !== $first           => Finding::critical( $label, sprintf( $taken, self::url( $first ) ) . " {$this->answers[ $first ]->describe()}" ),
			default                         => $this->blocked( $label, $first ),
		};
	}

	private function endpoints(): Finding {
		foreach ( [ 'register' => 'invalid_redirect_uri', 'exchange' => 'invalid_request' ] as $name => $error ) {
			if ( $this->answers[ $name ]->member( 'error' ) !== $error ) {
				return $this->blocked( __( 'Agents cannot register or get a token', 'selu-bridge' ), $name );
			}
		}
		return Finding::good( __( 'Agents can register and get a token', 'selu-bridge' ) );
	}

	private function page(): Finding {
		$label = __( 'Customers do not reach the sign-in page', 'selu-bridge' );
		$start = $this->answers['authorize'];
		return match ( true ) {
			! str_contains( $this->answers['page']->page, 'name="task"' ) => $this->blocked( $label, 'page' ),
			// The browser may not read this answer if wp-admin is on another host.
			0 !== $start->status && ! str_contains( $start->page, 'invalid_client' ) => $this->blocked( $label, 'authorize' ),
			default => Finding::good( __( 'Customers reach the sign-in page', 'selu-bridge' ) ),
		};
	}

	/**
	 * What may stop an agent that calls from its maker's servers, though this browser gets through.
	 */
	private function hosted_agents(): ?Finding {
		return match ( true ) {
			Urls::is_loopback( Addresses::resource() ) => Finding::recommended(
				__( 'Only agents on this computer can connect', 'selu-bridge' ),
				__( 'Claude on the web and ChatGPT need a site with a public address.', 'selu-bridge' )
			),
			false !== stripos( $this->answers['challenge']->server, 'cloudflare' ) => Finding::recommended(
				__( 'Cloudflare may block Claude and ChatGPT', 'selu-bridge' ),
				/* translators: 1: A web address, 2: A web address. */
				sprintf( __( 'They call from their own servers, which this test cannot imitate. In Cloudflare, exempt %1$s and everything under %2$s from bot checks and from the blocking of AI bots.', 'selu-bridge' ), Addresses::resource(), Addresses::issuer() )
			),
			'server_2' === $this->chosen_server() => Finding::recommended(
				__( 'Some agents may not find the sign-in', 'selu-bridge' ),
				/* translators: 1: A web address, 2: A web address. */
				sprintf( __( 'Agents that follow the standard do. If one fails, ask your host to redirect %1$s to %2$s.', 'selu-bridge' ), self::url( 'server_0' ), self::url( 'server_2' ) )
			),
			default => null,
		};
	}

	private function blocked( string $label, string $probe ): Finding {
		/* translators: %s: A web address. */
		$remedy = __( 'Visitors must be able to reach %s. Exempt it from any firewall, security plugin, cache or web server rule that answers in its place.', 'selu-bridge' );
		return Finding::critical( $label, $this->answers[ $probe ]->describe() . ' ' . sprintf( $remedy, self::url( $probe ) ) );
	}

	private static function wrong_address( string $seen ): Finding {
		/* translators: 1: Some text, 2: A web address. */
		$advice = __( 'They get %1$s, but the site’s address is %2$s. Empty the site’s cache. Behind a proxy, have it pass on the public host name and HTTPS.', 'selu-bridge' );
		return Finding::critical( __( 'Agents are sent to another address', 'selu-bridge' ), sprintf( $advice, Hosting::quoted( $seen ), home_url() ) );
	}

	private static function url( string $probe ): string {
		return (string) self::probes()[ $probe ]['url'];
	}
}
