<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Shared;

use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Query;
use SeluBridge\Catalog\Catalog;

/**
 * The options of a select named `tool`, grouped by capability.
 */
final class ToolSelect {

	public static function render( string $for_none ): void {
		Fields::options( [ '' => $for_none ], Query::text( 'tool' ) );
		foreach ( Catalog::current()->capabilities as $capability ) {
			printf( '<optgroup label="%s">', esc_textarea( $capability->definition->label ) );
			Fields::options( $capability->tool_labels(), Query::text( 'tool' ) );
			echo '</optgroup>';
		}
	}
}
