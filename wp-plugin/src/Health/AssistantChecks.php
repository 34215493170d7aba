<?php

declare( strict_types=1 );

namespace SeluBridge\Health;

use SeluBridge\Assistant\Model;
use SeluBridge\Assistant\Usage;
use SeluBridge\Configuration\AssistantSettings;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Readable;

/**
 * Finds what keeps the assistant from answering. It asks no provider.
 */
final class AssistantChecks {
	/**
	 * @return list<Finding>
	 */
	public static function problems(): array {
		$missing = Model::why_unusable();
		if ( null !== $missing ) {
			return AssistantSettings::is_live() ? [ Finding::recommended( __( 'The assistant is live, but cannot answer', 'selu-bridge' ), $missing )->at( AdminPage::Assistant->url() ) ] : [];
		}
		$found = Failure::caught( static fn (): array => array_values( array_filter( [ self::budget(), self::model() ] ) ) );
		return is_array( $found ) ? $found : [ Finding::critical( __( 'The assistant is live, but cannot answer', 'selu-bridge' ), $found->get_error_message() ) ];
	}

	private static function budget(): ?Finding {
		return Usage::today()->is_spent() ? Finding::recommended( ...Usage::spent_notice() )->at( AdminPage::Assistant->url( [ 'tab' => 'limits' ] ) ) : null;
	}

	private static function model(): ?Finding {
		/** @var array{message: string, time: int}|null $failure */
		$failure = Usage::last_failure()->get();
		return null === $failure
			? null
			: Finding::recommended( __( 'The assistant’s model did not answer its last request', 'selu-bridge' ), Readable::time( $failure['time'] ) . ': ' . Readable::text( $failure['message'] ) )
				->at( AdminPage::Assistant->url( [ 'tab' => 'model' ] ) );
	}
}
