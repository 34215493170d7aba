<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Ledger\Retention;

/**
 * The change that a document makes to the site's settings and staff.
 */
final class SiteChange {
	/** @var list<string> */
	public readonly array $lines;

	/** @var array<array-key, mixed> Those that change. */
	private readonly array $settings;
	/** @var list<string>|null Null if they stay. */
	private readonly ?array $staff_roles;

	/**
	 * @param array<array-key, mixed> $document
	 */
	public function __construct( array $document, DocumentCheck $check ) {
		$before   = Preferences::all();
		$after    = array_replace( Preferences::defaults(), $check->fields( 'settings', $document['settings'] ?? null, Preferences::FIELDS ) );
		$settings = array_filter( $after, static fn ( mixed $value, int|string $name ): bool => $value !== $before[ $name ], ARRAY_FILTER_USE_BOTH );
		foreach ( $settings as $name => $value ) {
			$check->attempt( 'settings', static fn () => Preferences::check( [ $name => $value ] ) );
		}
		$staff_before = Document::sorted( StaffRoles::chosen() );
		$staff        = $check->roles( 'staff_roles', $document['staff_roles'] ?? [] );
		$this->settings    = $settings;
		$this->staff_roles = $staff === $staff_before ? null : $staff;
		if ( null !== $this->staff_roles ) {
			$check->attempt( 'staff_roles', static fn () => StaffRoles::check( $staff, (string) $after['sign_up_role'] ) );
		}
		$this->lines = [ ...Differences::between( $before, $after, 'settings' ), ...Differences::between( $staff_before, $staff, 'staff_roles' ) ];
	}

	/**
	 * @return list<string>
	 */
	public function warnings(): array {
		return $this->drops_payloads() ? [ __( 'Switching keep_payloads off deletes the arguments and answers that were kept.', 'selu-bridge' ) ] : [];
	}

	/**
	 * Under the options lock. WordPress writes roles at once, so see StaffRoles::undone_on_failure().
	 */
	public function store(): void {
		Preferences::store( $this->settings );
		if ( null !== $this->staff_roles ) {
			StaffRoles::choose( $this->staff_roles );
		}
	}

	/**
	 * Does what cannot be undone, once everything is stored.
	 */
	public function finish(): void {
		if ( $this->drops_payloads() ) {
			Retention::drop_kept_payloads();
		}
	}

	private function drops_payloads(): bool {
		return false === ( $this->settings['keep_payloads'] ?? null );
	}
}
