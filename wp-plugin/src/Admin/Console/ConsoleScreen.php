<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Console;

use Override;
use SeluBridge\Abilities\Registrar;
use SeluBridge\Admin\Shared\CapabilitySnapshot;
use SeluBridge\Admin\Shared\EmptyCatalog;
use SeluBridge\Admin\Shared\ToolSelect;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Query;
use SeluBridge\Admin\Ui\Screen;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Support\AdminPage;
use WP_Error;

/**
 * Runs a tool as the current user, through the same ability and gate as any other call.
 */
final class ConsoleScreen extends Screen {
	public const PAGE = AdminPage::Console;

	/** @var array<array-key, mixed>|WP_Error|null */
	private array|WP_Error|null $answer = null;

	#[Override]
	protected function perform( Form $form ): ?string {
		$tool = Catalog::current()->tool( Query::text( 'tool' ) );
		// Fields are named by position, so they are valid only for the definition that was shown.
		$form->check( CapabilitySnapshot::with_pin( $tool ) );
		$answer       = Registrar::execute( $tool, ( new SchemaForm( $tool->details()->input_schema, self::is_raw() ) )->read( $form ) );
		$this->answer = $answer instanceof WP_Error ? $answer : (array) $answer;
		return self::STAY;
	}

	#[Override]
	protected function render(): void {
		$this->heading();
		if ( EmptyCatalog::explain() ) {
			return;
		}
		self::render_choice();
		if ( '' === Query::text( 'tool' ) ) {
			printf( '<p>%s</p>', esc_html__( 'Choose a tool to run it as yourself. The call is real: it obeys the tool’s roles, limits and confirmation, and is recorded.', 'selu-bridge' ) );
			return;
		}
		$tool = Catalog::current()->tool( Query::text( 'tool' ) );
		if ( null !== $this->answer ) {
			AnswerView::render( $this->answer );
		}
		printf( '<h2>%s</h2><p class="selu-bridge-prose">%s</p>', esc_textarea( $tool->definition->label ), esc_textarea( $tool->description() ) );
		if ( $tool->writes() ) {
			Notice::inline( 'warning', __( 'This tool makes real changes.', 'selu-bridge' ) );
		}
		// The browser checks nothing, so that a wrong value gets the refusal that an agent would get.
		Form::open( 'run', [], [ 'enctype' => 'multipart/form-data', 'novalidate' => '' ], CapabilitySnapshot::with_pin( $tool ) );
		( new SchemaForm( $tool->details()->input_schema, self::is_raw() ) )->render( $this->sent ?? Form::filled() );
		printf(
			'<p><button class="button button-primary">%s</button> <a class="button" href="%s">%s</a></p></form>',
			esc_html__( 'Run', 'selu-bridge' ),
			esc_url( self::PAGE->url( [ 'tool' => $tool->ability ] + ( self::is_raw() ? [] : [ 'raw' => 1 ] ) ) ),
			esc_html( self::is_raw() ? __( 'Use the form', 'selu-bridge' ) : __( 'Write JSON', 'selu-bridge' ) )
		);
	}

	private static function is_raw(): bool {
		return '' !== Query::text( 'raw' );
	}

	private static function render_choice(): void {
		echo '<form method="get"><p class="selu-bridge-sync">';
		Fields::hidden( 'page', self::PAGE->value );
		printf( '<select name="tool" aria-label="%s">', esc_attr__( 'Tool', 'selu-bridge' ) );
		ToolSelect::render( __( 'Choose a tool', 'selu-bridge' ) );
		printf( '</select><button class="button">%s</button></p></form>', esc_html__( 'Open', 'selu-bridge' ) );
	}
}
