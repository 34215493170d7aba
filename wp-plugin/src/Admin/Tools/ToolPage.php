<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Tools;

use SeluBridge\Abilities\Registrar;
use SeluBridge\Admin\Shared\ChangeReview;
use SeluBridge\Admin\Shared\RequestedAccess;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Labels;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Query;
use SeluBridge\Catalog\Confirm;
use SeluBridge\Catalog\Exposure;
use SeluBridge\Catalog\Tool;
use SeluBridge\Configuration\DescriptionAdvice;
use SeluBridge\Configuration\ToolRules;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Urls;

/**
 * Shows one tool's state, and the form for its rule.
 */
final class ToolPage {

	private const FORM = 'selu-bridge-tool';

	/**
	 * @param Form|null $sent A form to show again.
	 */
	public static function render( Tool $tool, ?Form $sent ): void {
		$shown = ToolForm::snapshot( $tool );
		$form  = $shown->form( $sent );
		self::render_facts( $tool );
		Form::open( 'tool', [], [ 'id' => self::FORM ], $shown );
		echo '<table class="form-table" role="presentation">';
		self::render_access( $tool, $form );
		self::render_limits( $form );
		self::render_description( $tool, $form->text( 'description' ) );
		echo '</table>';
		Form::close( __( 'Save', 'selu-bridge' ) );
	}

	public static function render_question( Tool $tool, Form $form ): void {
		/* translators: 1: A tool's label, 2: Its effect, such as "Writes", 3: A list of roles, 4: Who confirms, such as "Staff confirm". */
		$question = __( 'Release “%1$s” to agents? It makes real changes, and an agent can misunderstand or be misled. Effect: %2$s. Roles: %3$s. Confirmation: %4$s.', 'selu-bridge' );
		printf(
			'<div class="notice notice-warning" role="alert"><p>%s</p><p><button class="button button-primary" form="%s" name="sure" value="1">%s</button> <a class="button" href="%s">%s</a></p></div>',
			esc_textarea( sprintf( $question, $tool->definition->label, $tool->effect(), Labels::roles( $form->texts( 'roles' ) ), Confirm::from( $form->text( 'confirm' ) )->label() ) ),
			esc_attr( self::FORM ),
			esc_html__( 'Yes, release it', 'selu-bridge' ),
			esc_url( AdminPage::Tools->url( Query::all() ) ),
			esc_html__( 'Cancel', 'selu-bridge' )
		);
	}

	private static function render_facts( Tool $tool ): void {
		$capability = $tool->capability;
		$facts      = [
			sprintf( '<code>%s</code>', esc_html( $tool->ability ) ),
			esc_html( $tool->effect() ),
			...( $tool->writes() && $tool->definition->annotations['idempotent'] ? [ esc_html__( 'Safe to repeat', 'selu-bridge' ) ] : [] ),
			Fields::link( AdminPage::Capabilities->url( [ 'capability' => $capability->definition->id ] ), $capability->definition->label ),
			Fields::link( AdminPage::Console->url( [ 'tool' => $tool->ability ] ), __( 'Try it', 'selu-bridge' ) ),
			Fields::link( AdminPage::Activity->url( [ 'tool' => $tool->ability ] ), __( 'Activity', 'selu-bridge' ) ),
		];
		printf( '<p>%s</p>', implode( ' · ', $facts ) );
		$reason = Registrar::why_withheld( $tool );
		if ( $tool->is_held() ) {
			ChangeReview::render( $capability );
			return;
		}
		if ( null !== $reason ) {
			/* translators: %s: The reason. */
			Notice::inline( 'warning', sprintf( __( 'Not registered. %s', 'selu-bridge' ), $reason ) );
		}
		RequestedAccess::warn_of_grant( $capability );
	}

	private static function render_access( Tool $tool, Form $form ): void {
		$exposures = [
			Exposure::Released->value => __( 'Released: offered to agents too', 'selu-bridge' ),
			Exposure::Internal->value => __( 'Internal: only for the console and this site’s own code', 'selu-bridge' ),
			Exposure::Off->value      => __( 'Off: nobody can use it', 'selu-bridge' ),
		];
		Fields::choices( __( 'Exposure', 'selu-bridge' ), '', 'exposure', $exposures, [ $form->text( 'exposure' ) ] );
		$help = $tool->suggested_roles() === $tool->roles
			? __( 'It runs for exactly these roles. Administrators are no exception.', 'selu-bridge' )
			: __( 'The ticks are its author’s suggestion. Until you save, only administrators may use it.', 'selu-bridge' );
		Fields::choices( __( 'Roles', 'selu-bridge' ), $help, 'roles[]', Fields::roles(), array_values( $form->texts( 'roles' ) ) );
		$confirms = [];
		foreach ( Confirm::cases() as $confirm ) {
			$confirms[ $confirm->value ] = $confirm->label();
		}
		Fields::choices( __( 'Confirmation', 'selu-bridge' ), __( 'A person then sees the exact call on this site, and approves it before it runs.', 'selu-bridge' ), 'confirm', $confirms, [ $form->text( 'confirm' ) ] );
	}

	private static function render_limits( Form $form ): void {
		$number = static fn ( string $name, int $least, int $most ): array => [ 'type' => 'number', 'class' => 'small-text', 'name' => $name, 'value' => $form->text( $name ), 'min' => (string) $least, 'max' => (string) $most ];
		$id     = Fields::open_row( __( 'Rate limit', 'selu-bridge' ) );
		echo '<input';
		Fields::attributes( [ 'id' => $id, 'aria-describedby' => "{$id}-help" ] + $number( 'calls', 1, ToolRules::MAX_CALLS ) );
		printf( '> %s <input', esc_html__( 'calls in', 'selu-bridge' ) );
		Fields::attributes( [ 'aria-label' => __( 'Span in seconds', 'selu-bridge' ) ] + $number( 'seconds', 1, ToolRules::DAY ) );
		printf( '> %s', esc_html__( 'seconds', 'selu-bridge' ) );
		Fields::close_row( $id, __( 'For each user. Leave the calls empty for no limit.', 'selu-bridge' ) );
		Fields::input(
			__( 'Repeat window', 'selu-bridge' ),
			__( 'In seconds. A user’s identical call within this time gets the first one’s answer and does not run again. With 0, every call runs.', 'selu-bridge' ),
			$number( 'repeat_seconds', 0, ToolRules::DAY )
		);
		Fields::choices(
			__( 'Email', 'selu-bridge' ),
			__( 'The email says who called, what they asked and what the tool answered.', 'selu-bridge' ),
			'email_staff[]',
			[ 'yes' => __( 'Email staff after each success', 'selu-bridge' ) ],
			array_values( $form->texts( 'email_staff' ) )
		);
	}

	private static function render_description( Tool $tool, string $description ): void {
		$id = Fields::open_row( __( 'Description', 'selu-bridge' ) );
		printf(
			'<textarea id="%1$s" aria-describedby="%1$s-help" name="description" rows="5" maxlength="%2$d" class="large-text" data-advice="%3$s">%4$s</textarea><div id="selu-bridge-advice" role="status">',
			esc_attr( $id ),
			absint( ToolRules::MAX_DESCRIPTION_LENGTH ),
			esc_attr( '/' . Urls::REST_NAMESPACE . "/advice/{$tool->ability}" ),
			esc_textarea( $description )
		);
		// Only stored advice, so that the page loads without the sidecar. The script fetches advice on an edited text.
		foreach ( DescriptionAdvice::stored( $tool, $description ) as $line ) {
			printf( '<p>%s</p>', esc_textarea( $line ) );
		}
		echo '</div>';
		Fields::close_row( $id, __( 'An agent chooses tools by this text. Empty it to get the author’s back.', 'selu-bridge' ) );
	}
}
