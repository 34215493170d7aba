<?php

declare( strict_types=1 );

namespace SeluBridge\Health;

use SeluBridge\Support\Readable;

/**
 * The outcome of one check, in Site Health's grades.
 */
final class Finding {
	/**
	 * @param string $url The screen that deals with it, if there is one.
	 */
	private function __construct( public readonly string $status, public readonly string $label, public readonly string $advice, public readonly string $url = '' ) {
	}

	public static function good( string $label, string $advice = '' ): self {
		return new self( 'good', $label, $advice );
	}

	public static function recommended( string $label, string $advice ): self {
		return new self( 'recommended', $label, $advice );
	}

	public static function critical( string $label, string $advice ): self {
		return new self( 'critical', $label, $advice );
	}

	/**
	 * @param list<self> $findings
	 * @return list<self>
	 */
	public static function worst_first( array $findings ): array {
		$rank = [ 'critical' => 0, 'recommended' => 1, 'good' => 2 ];
		usort( $findings, static fn ( self $one, self $other ): int => $rank[ $one->status ] <=> $rank[ $other->status ] );
		return $findings;
	}

	public function at( string $url ): self {
		return new self( $this->status, $this->label, $this->advice, $url );
	}

	public function since( int $time ): self {
		/* translators: 1: What is wrong, 2: A date and time. */
		return new self( $this->status, sprintf( __( '%1$s (since %2$s)', 'selu-bridge' ), $this->label, Readable::time( $time ) ), $this->advice, $this->url );
	}

	/**
	 * @return array<string, mixed>
	 */
	public function for_site_health( string $test, string $url, string $action ): array {
		return [
			'test'        => $test,
			'status'      => $this->status,
			'label'       => esc_textarea( $this->label ),
			'badge'       => [ 'label' => 'Selu Bridge', 'color' => 'blue' ],
			'description' => sprintf( '<p>%s</p>', esc_textarea( $this->advice ) ),
			'actions'     => sprintf( '<p><a href="%s">%s</a></p>', esc_url( $url ), esc_textarea( $action ) ),
		];
	}
}
