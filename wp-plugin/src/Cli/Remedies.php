<?php

declare( strict_types=1 );

namespace SeluBridge\Cli;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Sidecar\SiteIdentity;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Failure;
use WP_CLI;

/**
 * Adds the commands that help to a message. Most messages are shared with wp-admin, and name only a screen.
 */
final class Remedies {
	private const FOR_REASON = [
		'invalid_arguments'   => [ 'tool get <tool> --field=input_schema' ],
		'missing_credential'  => [ 'credential list', 'credential set <capability> <name>' ],
		'rate_limited'        => [ 'tool update <tool> --rate-limit=<limit>' ],
		'sidecar_unreachable' => [ 'health', 'connect' ],
		'stale_pin'           => [ 'accept <capability>' ],
		'unknown_call'        => [ 'call list' ],
		'unknown_tool'        => [ 'tool list', 'sync' ],
	];

	/**
	 * A failure that names its own remedies.
	 */
	public static function failure( string $message, string ...$commands ): Failure {
		return new Failure( 'invalid_request', $message, 400, 'no', [ 'commands' => $commands ] );
	}

	public static function explain( Failure $failure, string $command ): string {
		/** @var list<string> $own */
		$own      = $failure->extra['commands'] ?? [];
		$commands = match ( true ) {
			[] !== $own                                                                   => $own,
			'unavailable' === $failure->reason && null !== SiteIdentity::former_address() => self::for_screen( AdminPage::Overview ),
			default                                                                       => [ ...self::for_screens_in( $failure->getMessage() ), ...self::FOR_REASON[ $failure->reason ] ?? [] ],
		};
		$fallback = $failure->status >= 500 ? self::sentence( [ 'health' ] ) : "See: wp help selu-bridge {$command}";
		return "{$failure->getMessage()}\n" . ( [] === $commands ? $fallback : self::sentence( $commands ) );
	}

	/**
	 * The text, followed by the commands for each screen that it names or links to.
	 */
	public static function added_to( string $text, string $url = '' ): string {
		$query = [];
		wp_parse_str( (string) wp_parse_url( $url, PHP_URL_QUERY ), $query );
		/** @var array<string, string> $query */
		$linked   = AdminPage::tryFrom( $query['page'] ?? '' );
		$commands = self::for_screens_in( $text );
		$commands = [] === $commands && null !== $linked ? self::for_screen( $linked, $query ) : $commands;
		return [] === $commands ? $text : "{$text} " . self::sentence( $commands );
	}

	/**
	 * @param list<string> $commands
	 */
	public static function sentence( array $commands ): string {
		$site = is_main_site() ? '' : ' --url=' . home_url();
		return 'Try: ' . implode( ', or ', array_map( static fn ( string $command ): string => "wp selu-bridge {$command}{$site}", array_unique( $commands ) ) );
	}

	/**
	 * @return list<string>
	 */
	private static function for_screens_in( string $text ): array {
		$named = array_filter( AdminPage::cases(), static fn ( AdminPage $page ): bool => str_contains( $text, "Selu Bridge → {$page->title()}" ) );
		return array_merge( ...array_map( self::for_screen( ... ), array_values( $named ) ) );
	}

	/**
	 * @param array<string, string> $query That of a link to the screen.
	 * @return list<string>
	 */
	private static function for_screen( AdminPage $page, array $query = [] ): array {
		$capability = $query['capability'] ?? '<capability>';
		return match ( $page ) {
			AdminPage::Overview     => null === SiteIdentity::former_address() ? [] : [ 'site new-address <copy|moved|back>' ],
			AdminPage::Tools        => [] === array_filter( Catalog::current()->capabilities, static fn ( Capability $one ): bool => $one->is_held() )
				? [ 'tool list --fields=name,exposure,withheld', 'tool release <tool>' ]
				: [ 'tool list --held', "accept {$capability}" ],
			AdminPage::Capabilities => 'versions' === ( $query['tab'] ?? null )
				? [ "accept {$capability}" ]
				: [ "credential set {$capability} <name>", "setting update <name=value> --capability={$capability}" ],
			AdminPage::Approvals    => [ 'approval list' ],
			AdminPage::Activity     => [ 'call list' . WP_CLI\Utils\assoc_args_to_str( array_diff_key( $query, [ 'page' => true ] ) ) ],
			AdminPage::SignIn       => [ 'setting update <name=value>' ],
			AdminPage::Settings     => [ 'connect' ],
			default                 => [],
		};
	}
}
