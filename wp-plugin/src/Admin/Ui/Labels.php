<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Ui;

use SeluBridge\Auth\Channel;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\RecentFailures;

/**
 * Translates stored values into the labels that screens show.
 */
final class Labels {
	/**
	 * @param array<array-key, string> $roles
	 */
	public static function roles( array $roles ): string {
		$names = array_intersect_key( Fields::roles(), array_flip( $roles ) );
		return match ( count( $names ) ) {
			0                        => __( 'Nobody', 'selu-bridge' ),
			count( Fields::roles() ) => __( 'Every role', 'selu-bridge' ),
			default                  => implode( ', ', $names ),
		};
	}

	/**
	 * @mago-ignore lint:no-boolean-flag-parameter It is the value to show.
	 */
	public static function yes_or_no( bool $value ): string {
		return $value ? __( 'Yes', 'selu-bridge' ) : __( 'No', 'selu-bridge' );
	}

	public static function time( int $milliseconds ): string {
		return (string) wp_date( 'Y-m-d H:i:s', intdiv( $milliseconds, 1000 ) );
	}

	public static function duration( int $milliseconds ): string {
		return $milliseconds < 1000
			/* translators: %s: A number of milliseconds. */
			? sprintf( __( '%s ms', 'selu-bridge' ), number_format_i18n( $milliseconds ) )
			/* translators: %s: A number of seconds. */
			: sprintf( __( '%s s', 'selu-bridge' ), number_format_i18n( $milliseconds / 1000, 1 ) );
	}

	/**
	 * @return array<string, string>
	 */
	public static function states(): array {
		return [
			Entry::DONE     => __( 'Done', 'selu-bridge' ),
			Entry::FAILED   => __( 'Failed', 'selu-bridge' ),
			Entry::REFUSED  => __( 'Refused', 'selu-bridge' ),
			Entry::REPEAT   => __( 'Answered as a repeat', 'selu-bridge' ),
			Entry::WAITING  => __( 'Waits for approval', 'selu-bridge' ),
			Entry::RUNNING  => __( 'Running', 'selu-bridge' ),
			Entry::JOB      => __( 'In the background', 'selu-bridge' ),
			Entry::DECLINED => __( 'Declined', 'selu-bridge' ),
			Entry::EXPIRED  => __( 'Expired', 'selu-bridge' ),
		];
	}

	/**
	 * A ledger's code in words, if the tool, its container or the sidecar was the cause. Otherwise it is empty.
	 */
	public static function cause( string $code ): string {
		return 'tool_error' === $code ? __( 'The tool answered with an error of its own', 'selu-bridge' ) : RecentFailures::causes()[ $code ] ?? '';
	}

	public static function route( string $route ): string {
		return match ( Channel::tryFrom( $route ) ) {
			Channel::McpServer, Channel::McpStdio => 'MCP',
			Channel::CoreRest, Channel::ToolRoute => 'REST',
			Channel::Assistant                    => __( 'Assistant', 'selu-bridge' ),
			default                               => __( 'This site', 'selu-bridge' ),
		};
	}
}
