<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Packages;

use SeluBridge\Admin\Shared\RequestedAccess;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Admin\Ui\Values;
use SeluBridge\Sidecar\Packages;
use SeluBridge\Support\AdminPage;

/**
 * Shows what a package asks for, before it is installed.
 *
 * @phpstan-import-type Inspection from Packages
 * @phpstan-import-type Offered from Packages
 * @phpstan-import-type Package from Packages
 */
final class PackageSummary {
	/**
	 * @param Inspection $inspection
	 */
	public static function render( array $inspection ): void {
		$replaced = $inspection['replaces'];
		if ( null !== $replaced ) {
			Notice::inline( 'warning', self::replacing( $replaced ) );
		}
		Values::facts( [ __( 'Source', 'selu-bridge' ) => $inspection['source'], 'SHA-256' => $inspection['sha256'] ] );
		array_map( self::render_capability( ... ), $inspection['capabilities'] );
		if ( [] !== ( $inspection['notes'] ?? [] ) ) {
			Text::bullets( $inspection['notes'] ?? [] );
		}
		if ( [] !== $inspection['warnings'] ) {
			printf( '<details><summary>%s</summary>', esc_html__( 'Warnings for its author', 'selu-bridge' ) );
			Text::bullets( $inspection['warnings'] );
			echo '</details>';
		}
		Text::paragraph( __( 'Installing gives agents nothing new. You choose that afterwards, tool by tool.', 'selu-bridge' ) );
		Form::open( 'install', [ 'staged' => $inspection['staged'], 'handle' => $replaced['handle'] ?? '' ], shown: PackageForms::snapshot( $replaced ) );
		Form::close_with_cancel( null === $replaced ? __( 'Install', 'selu-bridge' ) : __( 'Update', 'selu-bridge' ), AdminPage::Packages->url() );
	}

	/**
	 * @param Package $package
	 */
	public static function replacing( array $package ): string {
		/* translators: 1: A package's name, 2: Where it came from. */
		$message = __( 'This replaces “%1$s” from %2$s, and gets its stored data and credentials. A site that uses it keeps its present version until it accepts the new one.', 'selu-bridge' );
		return sprintf( $message, $package['name'], (string) $package['source'] );
	}

	/**
	 * @param Offered $capability
	 * @return array<string, string> By label.
	 */
	public static function facts( array $capability ): array {
		$reading = array_filter( $capability['tools'], static fn ( array $tool ): bool => $tool['annotations']['readonly'] );
		$labels  = array_column( $capability['tools'], 'label' );
		return [
			__( 'Asks to', 'selu-bridge' )              => RequestedAccess::as_line( $capability['requests'] ),
			__( 'Credentials', 'selu-bridge' )          => implode( ', ', array_column( $capability['credentials'], 'name' ) ),
			__( 'Tools that only read', 'selu-bridge' ) => implode( ', ', array_intersect_key( $labels, $reading ) ),
			__( 'Tools that may write', 'selu-bridge' ) => implode( ', ', array_diff_key( $labels, $reading ) ),
			__( 'Tools', 'selu-bridge' )                => $capability['dynamic'] ? __( 'It lists them once it runs.', 'selu-bridge' ) : '',
			__( 'Memory', 'selu-bridge' )               => (string) size_format( $capability['memory_mb'] << 20 ),
			__( 'Image', 'selu-bridge' )                => $capability['image'],
		];
	}

	/**
	 * @param Offered $capability
	 */
	private static function render_capability( array $capability ): void {
		echo '<div class="card selu-bridge-card">';
		Text::heading( $capability['label'] );
		Text::paragraph( $capability['description'] );
		Values::facts( self::facts( $capability ) );
		echo '</div>';
	}
}
