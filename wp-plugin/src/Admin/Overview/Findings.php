<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Overview;

use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Health\Finding;

/**
 * Prints the health check's findings, the worst first.
 */
final class Findings {
	/**
	 * @param list<Finding> $findings
	 */
	public static function render( array $findings ): void {
		$grades = [
			'critical'    => __( 'Fault:', 'selu-bridge' ),
			'recommended' => __( 'Warning:', 'selu-bridge' ),
			'good'        => __( 'In order:', 'selu-bridge' ),
		];
		echo '<ul class="selu-bridge-status">';
		foreach ( Finding::worst_first( $findings ) as $finding ) {
			printf(
				'<li class="is-%s"><strong><span class="screen-reader-text">%s </span>%s</strong><p class="selu-bridge-value">%s</p></li>',
				esc_attr( $finding->status ),
				esc_html( $grades[ $finding->status ] ),
				'' === $finding->url ? esc_textarea( $finding->label ) : Fields::link( $finding->url, $finding->label ),
				esc_textarea( $finding->advice )
			);
		}
		echo '</ul>';
	}
}
