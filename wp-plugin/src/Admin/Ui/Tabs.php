<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Ui;

/**
 * Prints a screen's tabs, in core's markup.
 */
final class Tabs {
	/**
	 * @param array<string, string>    $titles By tab.
	 * @param callable(string): string $url    Gives a tab's address.
	 */
	public static function render( string $label, array $titles, string $current, callable $url ): void {
		printf( '<nav class="nav-tab-wrapper wp-clearfix" aria-label="%s">', esc_attr( $label ) );
		foreach ( $titles as $tab => $title ) {
			echo '<a';
			Fields::attributes( [ 'href' => $url( $tab ) ] + ( $tab === $current ? [ 'class' => 'nav-tab nav-tab-active', 'aria-current' => 'page' ] : [ 'class' => 'nav-tab' ] ) );
			printf( '>%s</a>', esc_textarea( $title ) );
		}
		echo '</nav>';
	}
}
