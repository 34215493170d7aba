<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Assistant;

use SeluBridge\Admin\Shared\CapabilitySnapshot;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Labels;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Catalog\AssistantUse;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Tool;
use SeluBridge\Configuration\ToolsChange;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Readable;

/**
 * The form that says which of the released tools the assistant has, and for whom.
 */
final class ToolsForm {
	private const DESCRIPTION_LENGTH = 200;

	public static function save( Form $form ): void {
		// PHP drops the fields of a form beyond its max_input_vars.
		if ( ! $form->has( 'is_whole' ) ) {
			throw Failure::invalid( __( 'This server takes no form with so many tools. Raise PHP’s max_input_vars, or use WP-CLI.', 'selu-bridge' ) );
		}
		$form->commit(
			self::snapshot( ... ),
			static function () use ( $form ): void {
				$changed = array_filter( self::tools(), static fn ( Tool $tool ): bool => ! in_array( $form->text( self::field( $tool ) ), [ '', AssistantUse::of( $tool )->value ], true ) );
				( new ToolsChange( $changed, null ) )->apply( static fn ( Tool $tool ): array => [ 'assistant' => $form->text( self::field( $tool ) ) ] );
			}
		);
	}

	public static function render( ?Form $sent ): void {
		if ( [] === self::tools() ) {
			Notice::next_step( __( 'The assistant can have only released tools, and none is released yet.', 'selu-bridge' ), AdminPage::Tools->url(), __( 'Choose tools', 'selu-bridge' ) );
			return;
		}
		Text::paragraph( __( 'These are the released tools. Open one to every visitor only if its answers may be public, because its roles then do not apply.', 'selu-bridge' ) );
		Text::paragraph( __( 'A tool that shows someone their own data needs “After signing in”. Before that, it does not know who asks.', 'selu-bridge' ) );
		$form = self::snapshot()->form( $sent );
		Form::open( 'tools', shown: self::snapshot() );
		echo '<table class="form-table" role="presentation">';
		foreach ( self::tools() as $tool ) {
			$reason  = AssistantUse::why_not_for_visitors( $tool );
			$options = [];
			foreach ( null === $reason ? AssistantUse::cases() : [ AssistantUse::Off, AssistantUse::SignedIn ] as $use ) {
				$options[ $use->value ] = $use->label();
			}
			/* translators: 1: A capability's label, 2: A tool's effect, such as "Writes", 3: A list of roles. */
			$help = sprintf( __( '%1$s. %2$s. Roles: %3$s.', 'selu-bridge' ), $tool->capability->definition->label, $tool->effect(), Labels::roles( $tool->roles ) );
			$does = Readable::text( mb_strimwidth( $tool->description(), 0, self::DESCRIPTION_LENGTH, '…' ) );
			Fields::select( $tool->definition->label, "{$help} " . ( $tool->writes() ? '' : $reason ?? '' ) . " {$does}", self::field( $tool ), $options, $form->text( self::field( $tool ) ) );
		}
		echo '</table>';
		Fields::hidden( 'is_whole', '1' );
		Form::close( __( 'Save settings', 'selu-bridge' ) );
	}

	/**
	 * @return list<Tool>
	 */
	private static function tools(): array {
		return Tool::released( Catalog::current()->tools );
	}

	private static function field( Tool $tool ): string {
		return "use_{$tool->definition->mcp_name}";
	}

	private static function snapshot(): Snapshot {
		$snapshot = new Snapshot();
		foreach ( self::tools() as $tool ) {
			$use = AssistantUse::of( $tool );
			CapabilitySnapshot::with_pin( $tool, $snapshot )->field( self::field( $tool ), $use->value, $tool->definition->label, $use->label() );
		}
		return $snapshot;
	}
}
