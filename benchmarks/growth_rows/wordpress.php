<?php
/**
 * Makes the input that standard input names, with its size, and measures the plugin's work on it.
 * Prints the CPU milliseconds of the best round, and the MiB that a round adds at its peak. This needs PHP 8.2.
 */

declare( strict_types=1 );

use SeluBridge\Admin\Views\Buttons;
use SeluBridge\Admin\Views\Calendar;
use SeluBridge\Admin\Views\Place;
use SeluBridge\Admin\Views\Result;
use SeluBridge\Assistant\Chat;
use SeluBridge\Assistant\Conversation;
use SeluBridge\Assistant\Usage;
use SeluBridge\Auth\Caller;
use SeluBridge\Auth\Channel;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\View;
use SeluBridge\Configuration\Document;
use SeluBridge\Configuration\Plan;
use SeluBridge\Configuration\Preferences;
use SeluBridge\Json;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\RequestedMail;
use SeluBridge\OAuth\AuthorizationRequest;
use SeluBridge\OAuth\OAuthClient;
use SeluBridge\OAuth\Parameters;
use SeluBridge\OAuth\Registration;
use SeluBridge\Support\Base64Url;

const ROUNDS = 10;

require "{$argv[1]}/wp-load.php";

wp_set_current_user( (int) username_exists( 'admin' ) );
$limits = [ 'assistant_message_length' => 4000, 'assistant_visitor_turns' => 1000, 'assistant_address_turns' => 1000 ];
Preferences::change( [ 'assistant_model' => 'mock', 'assistant_base_url' => 'https://model.invalid/v1' ] + $limits );
$workshop = Catalog::current()->capability( 'bike-workshop' );
$new_chat = static fn (): Chat => new Chat( Conversation::open( null, get_current_user_id() ), Caller::logged_in( Channel::Assistant ) );

/** @var array<string, Closure(int): Closure> $setups Each makes its input, and returns the work. */
$setups = [
	'form'          => static function ( int $bytes ): Closure {
		$form = str_pad( 'token=a', $bytes, '&a=%41' );
		return static fn (): string => ( new Parameters( $form ) )->required( 'token' );
	},
	'authorization' => static function ( int $bytes ): Closure {
		$client = Registration::register( '{"redirect_uris": ["https://agent.example/callback"]}' )['client_id'];
		$query  = "client_id={$client}&response_type=code&code_challenge_method=S256&code_challenge=" . Base64Url::random();
		$packed = Base64Url::encode( str_pad( "{$query}&state=", $bytes, 'a' ) );
		return static fn () => AuthorizationRequest::unpack( $packed )->validate();
	},
	'client'        => static function ( int $count ): Closure {
		$text = Json::encode( [ 'redirect_uris' => array_fill( 0, abs( $count ), str_pad( 'https://agent.example/', 500, 'a' ) ) ] );
		return static fn (): OAuthClient => OAuthClient::described_by( 'a', json_decode( $text, true ) );
	},
	'configuration' => static function (): Closure {
		$released = Document::export();
		$internal = str_replace( '"released"', '"internal"', $released );
		return static fn (): array => array_map( static fn ( string $text ): mixed => Plan::from_text( $text )->apply(), [ $internal, $released ] );
	},
	'message'       => static fn ( int $length ): Closure => static fn (): array => $new_chat()->send( str_repeat( 'ü', $length ) ),
	'reply'         => static function ( int $kilobytes ) use ( $new_chat ): Closure {
		$parts = array_fill( 0, abs( 37 * $kilobytes ), [ 'type' => 'text', 'text' => 'a' ] );
		$reply = Json::encode( [ 'choices' => [ [ 'message' => [ 'content' => $parts ] ] ], 'usage' => [ 'total_tokens' => 1 ] ] );
		add_filter( 'pre_http_request', static fn (): array => [ 'headers' => [], 'body' => $reply, 'response' => [ 'code' => 200, 'message' => 'OK' ] ] );
		return static function () use ( $new_chat ): void {
			$chat = $new_chat();
			$chat->send( 'Hello' );
			true === $chat->step()['may_retry'] && throw new RuntimeException( Json::encode( Usage::last_failure()->get() ) );
		};
	},
	'view'          => static function ( int $count ) use ( $workshop ): Closure {
		$place = new Place( array_values( View::all( $workshop ) )[0] );
		$row   = static fn ( int $n ): array => [ 'number' => $n, 'title' => "Booking {$n}", 'date' => $place->day->format( 'Y-m-d' ), 'time' => ( 10 + ( $n % 8 ) ) . ':00', 'lane' => $n % 5 ];
		$text  = Json::encode( [ 'rows' => array_map( $row, range( 1, $count ) ) ] );
		return static function () use ( $place, $text ): void {
			ob_start();
			( new Calendar( $place, new Result( $place->view, Json::decode( $text ) ), new Buttons( $place ) ) )->render();
			ob_end_clean();
		};
	},
	'mail'          => static function ( int $length ) use ( $workshop ): Closure {
		$entry = new Entry();

		[ $entry->installation, $entry->user_id, $entry->by_staff ] = [ $workshop->definition->installation, get_current_user_id(), 1 ];
		// Each of these characters is spelled out for the reader.
		$entry->in_memory['mail'] = [ [ 'user' => 'staff', 'subject' => [ 'en' => 'Booked' ], 'text' => [ 'en' => str_repeat( "\u{200B}", $length ) ], 'event' => null ] ];
		return static fn () => RequestedMail::send( $workshop, $entry );
	},
];

$milliseconds = static function (): float {
	/** @var array<string, int> $used */
	$used = getrusage();
	return ( ( $used['ru_utime.tv_sec'] + $used['ru_stime.tv_sec'] ) * 1000 ) + ( ( $used['ru_utime.tv_usec'] + $used['ru_stime.tv_usec'] ) / 1000 );
};

[ $name, $size ] = explode( ' ', (string) fgets( STDIN ) );
$work            = $setups[ $name ]( (int) $size );
// The first round loads the classes.
$work();
[ $best, $peak ] = [ INF, 0 ];
for ( $round = 0; $round < ROUNDS; ++$round ) {
	// @mago-expect analysis:unavailable-function
	memory_reset_peak_usage();
	[ $before, $began ] = [ memory_get_usage(), $milliseconds() ];
	$work();
	[ $best, $peak ] = [ min( $best, $milliseconds() - $began ), max( $peak, memory_get_peak_usage() - $before ) ];
}
// @mago-expect lint:no-unescaped-output
echo wp_json_encode( [ $best, $peak / MB_IN_BYTES ] );
