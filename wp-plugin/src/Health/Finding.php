<?php

declare( strict_types=1 );

namespace SeluBridge\Health;

/**
 * The outcome of one check, in Site Health's grades.
 */
final class Finding {
	private function __construct( public readonly string $status, public readonly string $label, public readonly string $advice ) {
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
	 * @return array<string, mixed>
	 */
	public function for_site_health( string $test, string $url, string $action ): array {
		return [
			'test'        => $test,
			'status'      => $this->status,
			'label'       => esc_html( $this->label ),
			'badge'       => [ 'label' => 'Selu Bridge', 'color' => 'blue' ],
			'description' => sprintf( '<p>%s</p>', esc_textarea( $this->advice ) ),
			'actions'     => sprintf( '<p><a href="%s">%s</a></p>', esc_url( $url ), esc_textarea( $action ) ),
		];
	}
}
