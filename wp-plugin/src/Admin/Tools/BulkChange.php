<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Tools;

use SeluBridge\Admin\Shared\CapabilitySnapshot;
use SeluBridge\Admin\Shared\RequestedAccess;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Labels;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Query;
use SeluBridge\Admin\Ui\SearchableTable;
use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Admin\Ui\Values;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Exposure;
use SeluBridge\Catalog\Tool;
use SeluBridge\Configuration\ToolsChange;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Failure;

/**
 * Sets the exposure of several tools at once. Before it switches any on, it shows what that allows and asks again.
 */
final class BulkChange {
	private readonly ToolsChange $change;

	/**
	 * @param array<string, Tool> $tools By ability.
	 */
	private function __construct( private readonly Exposure $exposure, private readonly array $tools ) {
		$this->change = new ToolsChange( $tools, $exposure );
	}

	/**
	 * @return self|null The change, if it has yet to be confirmed.
	 */
	public static function begin( Form $form ): ?self {
		$exposure = Exposure::tryFrom( SearchableTable::bulk_action( $form ) );
		if ( null === $exposure || $form->has( 'filter_action' ) ) {
			return null;
		}
		$change = self::of( $exposure, $form->texts( 'chosen' ) );
		if ( Exposure::Off !== $exposure ) {
			return $change;
		}
		$change->apply( static fn (): array => [] );
		return null;
	}

	/**
	 * The change that the question's form is about.
	 */
	public static function asked( Form $form ): self {
		return self::of( Exposure::tryFrom( $form->text( 'exposure' ) ) ?? throw $form->incomplete(), explode( ' ', $form->text( 'chosen' ) ) );
	}

	public function finish( Form $form ): void {
		$roles = array_values( $form->texts( 'roles' ) );
		$this->apply( static fn ( Tool $tool ): array => [ 'roles' => [] === $roles ? ToolsChange::suggested_roles( $tool ) : $roles ] );
	}

	public function snapshot(): Snapshot {
		$snapshot = new Snapshot();
		foreach ( $this->change->capabilities() as $capability ) {
			CapabilitySnapshot::with_access( $capability, $snapshot );
		}
		foreach ( $this->tools as $ability => $tool ) {
			$roles = $tool->suggested_roles();
			$rule  = implode( '; ', [ $tool->exposure->label(), $tool->confirm->label(), Labels::roles( $roles ) ] );
			/* translators: 1: A field's label, 2: Its value. */
			$sentence = sprintf( __( '“%1$s” is now: %2$s', 'selu-bridge' ), $tool->definition->label, $rule );
			CapabilitySnapshot::with_pin( $tool, $snapshot )->fact( $ability, [ $tool->exposure->value, $tool->confirm->value, $roles ], $sentence );
		}
		return $snapshot;
	}

	public function question(): string {
		$count = count( $this->tools );
		$text  = Exposure::Released === $this->exposure
			/* translators: %s: A number of tools. */
			? _n( 'Release %s tool to agents?', 'Release %s tools to agents?', $count, 'selu-bridge' )
			/* translators: %s: A number of tools. */
			: _n( 'Make %s tool internal?', 'Make %s tools internal?', $count, 'selu-bridge' );
		return sprintf( $text, number_format_i18n( $count ) );
	}

	public function render( ?Form $sent ): void {
		array_map( RequestedAccess::warn_of_grant( ... ), $this->change->capabilities() );
		if ( Exposure::Released === $this->exposure && [] !== array_filter( $this->tools, static fn ( Tool $tool ): bool => $tool->writes() ) ) {
			Notice::inline( 'warning', __( 'A tool that writes makes real changes, and an agent can misunderstand or be misled. Look at who confirms each of them.', 'selu-bridge' ) );
		}
		$rows = array_map( static fn ( Tool $tool ): array => [ $tool->definition->label, $tool->effect(), $tool->confirm->label(), Labels::roles( $tool->suggested_roles() ) ], $this->tools );
		Values::table( [ __( 'Tool', 'selu-bridge' ), __( 'Effect', 'selu-bridge' ), __( 'Confirmation', 'selu-bridge' ), __( 'Roles', 'selu-bridge' ) ], $rows );
		Form::open( 'expose', [ 'exposure' => $this->exposure->value, 'chosen' => implode( ' ', array_keys( $this->tools ) ) ], shown: $this->snapshot() );
		echo '<table class="form-table" role="presentation">';
		Fields::choices( __( 'Replace the roles', 'selu-bridge' ), __( 'Tick none to keep the roles above. If you tick any, exactly those get every one of these tools.', 'selu-bridge' ), 'roles[]', Fields::roles(), array_values( $sent?->texts( 'roles' ) ?? [] ) );
		echo '</table>';
		Form::close_with_cancel( Exposure::Released === $this->exposure ? __( 'Release', 'selu-bridge' ) : __( 'Make internal', 'selu-bridge' ), AdminPage::Tools->url( Query::all() ) );
	}

	/**
	 * @param array<array-key, string> $abilities
	 */
	private static function of( Exposure $exposure, array $abilities ): self {
		$tools = array_map( Catalog::current()->tool( ... ), array_combine( $abilities, $abilities ) );
		return [] === $tools ? throw Failure::invalid( __( 'Tick at least one tool.', 'selu-bridge' ) ) : new self( $exposure, $tools );
	}

	/**
	 * @param callable(Tool): array<string, mixed> $more What else changes for a tool.
	 */
	private function apply( callable $more ): void {
		$this->change->apply( $more );
		$count = count( $this->tools );
		/* translators: 1: A number of tools, 2: An exposure, such as "Released". */
		Notice::store( 'success', sprintf( _n( '%1$s tool is now set to “%2$s”.', '%1$s tools are now set to “%2$s”.', $count, 'selu-bridge' ), number_format_i18n( $count ), $this->exposure->label() ) );
	}
}
