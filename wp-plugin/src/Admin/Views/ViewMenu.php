<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Views;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Exposure;
use SeluBridge\Catalog\View;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Readable;

/**
 * Adds a menu entry for each capability that has views. Until an administrator has accepted the capability, and while
 * it is held, the entry stays inside the plugin's own menu.
 */
final class ViewMenu {
	private const LONGEST_LABEL = 24;
	/** Below Comments. */
	private const POSITION = 26;

	public static function register(): void {
		foreach ( current_user_can( ViewScreen::PERMISSION ) ? Catalog::current()->capabilities : [] as $capability ) {
			$views = array_values( View::all( $capability ) );
			if ( [] !== $views ) {
				self::add( $views[0] );
			}
		}
	}

	private static function add( View $first ): void {
		$screen = new ViewScreen( $first );
		$slug   = View::slug( $first->capability->definition );
		$label  = self::short( $first->label );
		if ( self::is_accepted( $first->capability ) ) {
			$title = esc_textarea( self::is_taken( $label ) ? "{$label} (Selu Bridge)" : $label );
			$hook  = add_menu_page( $title, $title, ViewScreen::PERMISSION, $slug, $screen->show( ... ), 'dashicons-clipboard', self::POSITION );
		} else {
			/* translators: %s: The label of a capability's screen. */
			$title = esc_textarea( sprintf( __( 'Screen “%s”', 'selu-bridge' ), $label ) );
			$hook  = add_submenu_page( AdminPage::Overview->value, $title, $title, ViewScreen::PERMISSION, $slug, $screen->show( ... ) );
		}
		if ( false !== $hook ) {
			add_action( "load-{$hook}", $screen->load( ... ) );
		}
	}

	/**
	 * A capability that asks for nothing is granted without anybody's decision, so it needs one about the view's tool.
	 */
	public static function is_accepted( Capability $capability ): bool {
		$tool = ( array_values( View::all( $capability ) )[0] ?? null )?->tool;
		if ( null === $tool ) {
			return false;
		}
		$is_decided = [] !== array_filter( $capability->definition->requests ) || ( $tool->rule['reviewed'] ?? false ) || Exposure::Released === $tool->exposure;
		return $is_decided && Exposure::Off !== $tool->exposure && $capability->is_granted() && [] === $capability->held_tools();
	}

	private static function short( string $label ): string {
		$line = trim( (string) preg_replace( '/\s+/u', ' ', Readable::text( $label ) ) );
		return mb_strlen( $line ) > self::LONGEST_LABEL ? mb_substr( $line, 0, self::LONGEST_LABEL - 1 ) . '…' : $line;
	}

	/**
	 * Whether the menu has an entry of that name. A count of updates follows a name as HTML.
	 */
	private static function is_taken( string $label ): bool {
		/** @var array<array-key, array{string}> $menu */
		$menu  = $GLOBALS['menu'];
		$names = array_map( static fn ( array $entry ): string => sanitize_title( explode( '<', (string) $entry[0] )[0] ), $menu );
		return in_array( sanitize_title( esc_textarea( $label ) ), array_filter( $names ), true );
	}
}
