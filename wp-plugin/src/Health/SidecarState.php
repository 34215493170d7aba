<?php

declare( strict_types=1 );

namespace SeluBridge\Health;

use SeluBridge\Sidecar\FirstFailures;
use SeluBridge\Sidecar\Management;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Failure;

/**
 * What one request for the sidecar's status has shown.
 *
 * @phpstan-import-type Status from Management
 * @phpstan-import-type Runtime from Management
 */
final class SidecarState {
	/**
	 * @param Status|null $status Null if there was no answer.
	 * @param string|null $fault  One of the kinds in FirstFailures, if the sidecar is down.
	 */
	private function __construct( public readonly ?array $status, public readonly Finding $finding, public readonly ?string $fault ) {
	}

	public static function ask(): self {
		try {
			$status = Management::status();
		} catch ( Failure $failure ) {
			$remedy  = __( 'Ask its operator to check it with “selu-bridge doctor” and to restart it, or correct the connection under Selu Bridge → Settings.', 'selu-bridge' );
			$finding = Finding::critical( __( 'The sidecar cannot be used', 'selu-bridge' ), "{$failure->getMessage()} {$remedy}" );
			// The request has noted it if nothing answered. Otherwise the answer was an error.
			$fault = null === FirstFailures::since( FirstFailures::UNREACHABLE ) ? FirstFailures::FAULTY : FirstFailures::UNREACHABLE;
			return new self( null, $finding->at( AdminPage::Settings->url() ), $fault );
		}
		// A sidecar of release 0.2.0 lists none.
		$problems = implode( ' ', array_column( $status['problems'] ?? [], 'message' ) );
		if ( ! $status['runtime']['reachable'] ) {
			$remedy = __( 'Ask its operator to check the container engine with “selu-bridge doctor”, and to restart that.', 'selu-bridge' );
			return new self( $status, Finding::critical( __( 'The sidecar cannot start containers', 'selu-bridge' ), trim( "{$status['runtime']['fault']} {$remedy} {$problems}" ) ), FirstFailures::FAULTY );
		}
		return '' === $problems
			? new self( $status, self::isolation( $status['runtime'] ), null )
			: new self( $status, Finding::critical( __( 'The sidecar reports a problem', 'selu-bridge' ), $problems ), FirstFailures::FAULTY );
	}

	/**
	 * @param Runtime $runtime
	 */
	private static function isolation( array $runtime ): Finding {
		$label = __( 'The sidecar answers', 'selu-bridge' );
		if ( 'kubernetes' === $runtime['name'] ) {
			return null === $runtime['warning']
				? Finding::good( $label, __( 'It runs the tools in pods, on a cluster that enforces its network policy.', 'selu-bridge' ) )
				: Finding::recommended( __( 'The sidecar’s cluster does not confine the tools’ network', 'selu-bridge' ), $runtime['warning'] );
		}
		return $runtime['isolated']
			? Finding::good( $label, __( 'It runs the tools in containers.', 'selu-bridge' ) )
			: Finding::recommended(
				__( 'The sidecar isolates nothing', 'selu-bridge' ),
				__( 'The sidecar uses the process runtime, which isolates nothing: capabilities run with all of its rights, files and network. Use it only for code that you trust.', 'selu-bridge' )
			);
	}
}
