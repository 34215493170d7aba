<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Views;

use SeluBridge\Admin\Shared\CapabilitySnapshot;
use SeluBridge\Admin\Shared\RequestedAccess;
use SeluBridge\Admin\Ui\Fields;
use SeluBridge\Admin\Ui\Form;
use SeluBridge\Admin\Ui\Labels;
use SeluBridge\Admin\Ui\Notice;
use SeluBridge\Admin\Ui\Snapshot;
use SeluBridge\Admin\Ui\Text;
use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Catalog;
use SeluBridge\Catalog\Exposure;
use SeluBridge\Catalog\Tool;
use SeluBridge\Catalog\View;
use SeluBridge\Configuration\StaffRoles;
use SeluBridge\Configuration\ToolRules;
use SeluBridge\Support\AdminPage;
use SeluBridge\Support\Failure;

/**
 * Tells an administrator what a capability's views still need, and does it with one button. It releases no tool, and
 * accepts no change.
 */
final class Setup {
	public const PERMISSION = 'manage_options';

	public function __construct( private readonly Capability $capability ) {
	}

	public static function perform( Form $form, string $capability_id ): void {
		if ( ! current_user_can( self::PERMISSION ) ) {
			throw new Failure( 'forbidden', __( 'You may not manage this part of Selu Bridge.', 'selu-bridge' ), 403 );
		}
		$now = static fn (): self => new self( Catalog::current()->capability( $capability_id ) );
		$form->commit( static fn (): Snapshot => $now()->snapshot(), static fn () => $now()->switch_on() );
		Notice::store( 'success', __( 'The screen is switched on.', 'selu-bridge' ) );
	}

	/**
	 * Whether the view cannot be read at all, so that only the explanation is shown.
	 */
	public function blocks( View $view ): bool {
		return ! $this->capability->is_granted() || $view->tool->is_held() || Exposure::Off === $view->tool->exposure;
	}

	/**
	 * Whether the explanation goes above the view. An owner may keep single actions from staff on purpose.
	 */
	public function is_urgent( View $view ): bool {
		return $this->blocks( $view ) || $this->capability->is_held() || array_key_exists( $view->tool->ability, $this->lacking() );
	}

	/**
	 * @return array<string, string> Links for beside the heading, by their address.
	 */
	public function links(): array {
		$url = AdminPage::Capabilities->url( [ 'capability' => $this->capability->definition->id, 'tab' => 'settings' ] );
		return [] === $this->capability->definition->settings ? [] : [ $url => __( 'Settings', 'selu-bridge' ) ];
	}

	public function render_above(): void {
		$definition = $this->capability->definition;
		if ( $this->capability->is_held() ) {
			/* translators: %s: A capability's label. */
			$message = sprintf( __( '“%s” has changed. This screen works in full again when you have accepted the difference.', 'selu-bridge' ), $definition->label );
			Notice::next_step( $message, AdminPage::Capabilities->url( [ 'capability' => $definition->id ] ), __( 'Review the difference', 'selu-bridge' ) );
			return;
		}
		printf( '<section class="selu-bridge-action"><h2>%s</h2>', esc_html__( 'Switch this screen on for staff', 'selu-bridge' ) );
		$this->render_form();
		echo '</section>';
	}

	public function render_below(): void {
		printf( '<details><summary>%s</summary>', esc_html__( 'Who can use this screen', 'selu-bridge' ) );
		$this->render_form();
		echo '</details>';
	}

	private function render_form(): void {
		$definition = $this->capability->definition;
		/* translators: %s: A list of roles. */
		$staff = sprintf( __( 'These roles are staff: %s.', 'selu-bridge' ), Labels::roles( self::roles() ) );
		printf( '<p>%s %s</p>', esc_textarea( $staff ), wp_kses_post( Fields::link( AdminPage::Settings->url() . '#selu-bridge-staff', __( 'Choose who is staff', 'selu-bridge' ) ) ) );
		if ( ! $this->capability->is_granted() ) {
			/* translators: %s: A capability's label. */
			Text::paragraph( sprintf( __( 'Switching on allows “%s” to:', 'selu-bridge' ), $definition->label ) );
			Text::bullets( RequestedAccess::in_words( $definition->requests ) );
		}
		$lacking = $this->lacking();
		if ( [] !== $lacking ) {
			Text::paragraph( __( 'Switching on lets staff use these tools:', 'selu-bridge' ) );
			Text::bullets( array_map( static fn ( Tool $tool ): string => "{$tool->definition->label} ({$tool->effect()})", $lacking ) );
			Text::paragraph( __( 'No tool is released to agents by this. Where one is released already, staff’s own agents can then use it too.', 'selu-bridge' ) );
		}
		if ( [] !== $lacking || ! $this->capability->is_granted() ) {
			Form::open( 'switch_on', shown: $this->snapshot() );
			Form::close( __( 'Switch on', 'selu-bridge' ) );
		}
	}

	public function switch_on(): void {
		if ( $this->capability->is_held() ) {
			throw new Failure( 'stale_pin', __( 'The capability has changed. Review the difference first.', 'selu-bridge' ), 409 );
		}
		$changes = [];
		foreach ( $this->lacking() as $tool ) {
			$roles     = [ ...array_filter( $tool->roles, wp_roles()->is_role( ... ) ), ...self::roles() ];
			$changes[] = [ $tool, [ 'roles' => $roles ] + ( Exposure::Off === $tool->exposure ? [ 'exposure' => Exposure::Internal->value ] : [] ) ];
		}
		ToolRules::change_tools( $this->capability, $changes );
		ToolRules::grant( $this->capability );
	}

	/**
	 * @return array<string, Tool> The views' tools that are off, that a staff role lacks, or that nobody has decided on.
	 */
	public function lacking(): array {
		$tools = [];
		foreach ( View::all( $this->capability ) as $view ) {
			$tools += $view->tools();
		}
		$is_new = ! ViewMenu::is_accepted( $this->capability );
		return array_filter( $tools, static fn ( Tool $tool ): bool => $is_new || Exposure::Off === $tool->exposure || [] !== array_diff( self::roles(), $tool->roles ) );
	}

	/**
	 * @return list<string>
	 */
	private static function roles(): array {
		return [ ...StaffRoles::managing(), ...array_diff( StaffRoles::chosen(), StaffRoles::open_to_strangers() ) ];
	}

	private function snapshot(): Snapshot {
		/* translators: %s: A list of roles. */
		$snapshot = CapabilitySnapshot::with_access( $this->capability )->fact( 'staff', self::roles(), sprintf( __( 'These roles are staff: %s.', 'selu-bridge' ), Labels::roles( self::roles() ) ) );
		foreach ( $this->lacking() as $tool ) {
			CapabilitySnapshot::with_pin( $tool, $snapshot );
		}
		return $snapshot;
	}
}
