<?php

declare( strict_types=1 );

namespace SeluBridge\Sidecar;

use SeluBridge\Support\Failure;
use SeluBridge\Support\Urls;
use SeluBridge\Support\Uuid;

/**
 * The answers to why a site is at a new address. Each decides which stored data it has from then on.
 */
final class NewAddress {

	/**
	 * @return array<string, string> What each possible answer means.
	 */
	public static function answers( string $former ): array {
		$answers = [
			'copy'  => __( 'It is a copy, such as a staging site. It starts with no stored data of its own, and never touches the original’s.', 'selu-bridge' ),
			/* translators: 1: A web address, 2: A site ID. */
			'moved' => sprintf( __( 'It has moved, and the old address is no longer in use. It keeps the stored data that it had at %1$s (site ID %2$s).', 'selu-bridge' ), $former, SiteIdentity::stored_id() ),
		];
		$earlier = SiteIdentity::earlier_id();
		if ( null === $earlier ) {
			return $answers;
		}
		$answers['moved'] .= ' ' . __( 'That is not the data that the site had here before.', 'selu-bridge' );
		/* translators: 1: A web address, 2: A site ID. */
		$back = __( 'It is back, or a copy has been put back in its place. It gets the stored data that it had here at %1$s before (site ID %2$s).', 'selu-bridge' );
		return [ 'back' => sprintf( $back, Urls::site_address(), $earlier ) ] + $answers;
	}

	/**
	 * @return string Which data the site has now.
	 */
	public static function apply( string $answer, string $former ): string {
		$id = match ( $answer ) {
			'copy'  => Uuid::random(),
			'moved' => SiteIdentity::stored_id(),
			'back'  => SiteIdentity::earlier_id(),
			default => null,
		};
		SiteIdentity::use_id( $id ?? throw Failure::invalid( __( 'Choose one of the answers.', 'selu-bridge' ) ) );
		return 'copy' === $answer
			? __( 'The tools run again, and start with no stored data.', 'selu-bridge' )
			/* translators: %s: A web address. */
			: sprintf( __( 'The tools run again, with the stored data that the site had at %s.', 'selu-bridge' ), 'moved' === $answer ? $former : Urls::site_address() );
	}
}
