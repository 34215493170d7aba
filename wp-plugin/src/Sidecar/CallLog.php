<?php

declare( strict_types=1 );

namespace SeluBridge\Sidecar;

use SeluBridge\Catalog\Catalog;
use SeluBridge\Ledger\Entry;
use SeluBridge\Support\Failure;

/**
 * What a container printed during a call that broke, with credentials masked. It is only for administrators.
 */
final class CallLog {
	/**
	 * @param string|null $text       Null if it could not be read, or not be masked.
	 * @param bool        $overlapped Whether other calls ran in the container meanwhile.
	 */
	private function __construct( public readonly ?string $text, public readonly bool $overlapped ) {
	}

	/**
	 * Whether the call ended in one of the ways for which the sidecar keeps a log.
	 */
	public static function is_expected( Entry $entry ): bool {
		return $entry->has_crashed() || in_array( $entry->code, [ 'container_failed', 'timeout' ], true );
	}

	/**
	 * The id under which the sidecar runs a call's `prepare` hook, and keeps its log.
	 */
	public static function preparation_id( Entry $entry ): string {
		return "{$entry->call_id}.prepare";
	}

	/**
	 * @return self|null Null if the sidecar keeps none.
	 * @throws Failure If the sidecar cannot be asked.
	 */
	public static function of( Entry $entry ): ?self {
		foreach ( self::is_expected( $entry ) ? Catalog::current()->capabilities : [] as $capability ) {
			if ( $capability->definition->installation === $entry->installation ) {
				return self::fetch( $capability->definition->id, 0 === $entry->sent_at ? self::preparation_id( $entry ) : $entry->call_id );
			}
		}
		return null;
	}

	/**
	 * What a reader must know about the lines, or why there are none. It may be empty.
	 */
	public static function remark( ?self $log ): string {
		return match ( true ) {
			null === $log             => __( 'The sidecar has no log of this call. Either no container ran for it, or its lines are no longer kept: only those of the latest failures are, until the sidecar restarts.', 'selu-bridge' ),
			null === $log->text       => __( 'The log cannot be shown. It could not be read, or may hold credentials that cannot be masked.', 'selu-bridge' ),
			'' === trim( $log->text ) => __( 'The container printed nothing during this call.', 'selu-bridge' ),
			$log->overlapped          => __( 'Other calls ran in this container at the same time, so some of these lines may be theirs.', 'selu-bridge' ),
			default                   => '',
		};
	}

	private static function fetch( string $capability, string $call_id ): ?self {
		$path = '/v1/capabilities/' . rawurlencode( $capability ) . '/logs/' . rawurlencode( $call_id ) . '?site=' . SiteIdentity::id();
		try {
			$log = Management::transport( Management::READ_SECONDS )->send( $path, [ 'method' => 'GET' ] )->json( 'text' );
		} catch ( Failure $failure ) {
			// An older sidecar lacks the route, and answers 404 too.
			return 404 === $failure->status ? null : throw $failure;
		}
		return new self( is_string( $log['text'] ) ? $log['text'] : null, true === ( $log['overlapped'] ?? false ) );
	}
}
