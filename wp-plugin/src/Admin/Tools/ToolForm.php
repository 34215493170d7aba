<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Tools;

use SeluBridge\Admin\Shared\ChangeReview;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Catalog\Exposure;
use SeluBridge\Catalog\Tool;
use SeluBridge\Configuration\ToolRules;

/**
 * Converts between a tool's rule and the fields on its page.
 */
final class ToolForm {

	/**
	 * The form as it would be sent untouched.
	 */
	public static function of( Tool $tool ): Form {
		return Form::filled(
			[
				'exposure'       => $tool->exposure->value,
				'roles'          => $tool->suggested_roles(),
				'confirm'        => $tool->confirm->value,
				'calls'          => (string) ( $tool->rate_limit()['calls'] ?? '' ),
				'seconds'        => (string) ( $tool->rate_limit()['seconds'] ?? 60 ),
				'repeat_seconds' => (string) $tool->repeat_seconds(),
				'email_staff'    => $tool->emails_staff() ? [ 'yes' ] : [],
				'description'    => $tool->description(),
			]
		);
	}

	/**
	 * @return bool False if it releases a writing tool, and the administrator has yet to be asked again.
	 */
	public static function save( Tool $tool, Form $form ): bool {
		ChangeReview::check_shown( $tool->capability->fingerprint(), $form );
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
