<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Tools;

use SeluBridge\Admin\Shared\CapabilitySnapshot;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Labels;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Exposure;
use SeluBridge\Catalog\Tool;
use SeluBridge\Configuration\ToolRules;

/**
 * Converts between a tool's rule and the fields on its page.
 */
final class ToolForm {

	public static function snapshot( Tool $tool ): Snapshot {
		$limit = $tool->rate_limit();
		$rate  = null === $limit ? '' : sprintf( '%d %s %d %s', $limit['calls'], __( 'calls in', 'selu-bridge' ), $limit['seconds'], __( 'seconds', 'selu-bridge' ) );
		$roles = array_values( array_filter( $tool->suggested_roles(), wp_roles()->is_role( ... ) ) );
		return CapabilitySnapshot::with_pin( $tool, CapabilitySnapshot::with_access( $tool->capability ) )
			->field( 'exposure', $tool->exposure->value, __( 'Exposure', 'selu-bridge' ), $tool->exposure->label() )
			->field( 'roles', $roles, __( 'Roles', 'selu-bridge' ), Labels::roles( $roles ) )
			->field( 'confirm', $tool->confirm->value, __( 'Confirmation', 'selu-bridge' ), $tool->confirm->label() )
			->field( 'calls', (string) ( $limit['calls'] ?? '' ), __( 'Rate limit', 'selu-bridge' ), $rate )
			->field( 'seconds', (string) ( $limit['seconds'] ?? 60 ), __( 'Rate limit', 'selu-bridge' ), $rate )
			->field( 'repeat_seconds', (string) $tool->repeat_seconds(), __( 'Repeat window', 'selu-bridge' ) )
			->field( 'email_staff', $tool->emails_staff() ? [ 'yes' ] : [], __( 'Email', 'selu-bridge' ), Labels::yes_or_no( $tool->emails_staff() ) )
			->field( 'description', $tool->description(), __( 'Description', 'selu-bridge' ) );
	}

	/**
	 * @return bool False if it releases a writing tool, and the administrator has yet to be asked again.
	 */
	public static function save( string $ability, Form $form ): bool {
		$tool = static fn (): Tool => Catalog::current()->tool( $ability );
		return $form->commit( static fn (): Snapshot => self::snapshot( $tool() ), static fn (): bool => self::store( $tool(), $form ) );
	}

	private static function store( Tool $tool, Form $form ): bool {
		$repeat  = $form->number( 'repeat_seconds' );
		$changes = [
			'roles'               => array_values( $form->texts( 'roles' ) ),
			'confirm'             => $form->text( 'confirm' ),
			'rate_limit'          => null === $form->number( 'calls' ) ? null : [ 'calls' => $form->number( 'calls' ), 'seconds' => $form->number( 'seconds' ) ],
			// A value that equals the manifest's is not stored, so that it follows the author's updates.
			'deduplicate_seconds' => $repeat === $tool->details()->deduplicate_seconds ? null : $repeat,
			'description'         => trim( $form->text( 'description' ) ) === trim( $tool->definition->description ) ? null : $form->text( 'description' ),
			'email_staff'         => [] !== $form->texts( 'email_staff' ),
		];
		$exposure = $form->text( 'exposure' );
		$is_new   = $exposure !== $tool->exposure->value;
		// Saving an unchanged exposure would accept a held tool's change without a review.
		if ( $is_new || ! $tool->is_held() ) {
			$changes['exposure'] = $exposure;
		}
		ToolRules::checked( $changes );
		if ( $is_new && Exposure::Released->value === $exposure && $tool->writes() && ! $form->has( 'sure' ) ) {
			return false;
		}
		ToolRules::change_tool( $tool, $changes );
		/* translators: %s: A tool's or a capability's label. */
		Notice::store( 'success', sprintf( __( 'Saved “%s”.', 'selu-bridge' ), $tool->definition->label ) );
		return true;
	}
}
