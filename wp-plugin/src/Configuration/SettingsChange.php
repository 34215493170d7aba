<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\CapabilityDefinition;
use SeluBridge\Sidecar\Connection;
use SeluBridge\Support\Failure;
use SeluBridge\Support\JsonSchema;
use SeluBridge\Support\Validate;

/**
 * A change of a capability's settings that its schema and its `check_settings` hook have accepted.
 *
 * @phpstan-type FieldError array{field: list<int|string>, message: string}
 * @phpstan-type ViewLink array{id: string, filters: array<string, bool|int|string>}
 */
final class SettingsChange {
	private const HOOK       = 'check_settings';
	private const MAX_ERRORS = 20;

	/**
	 * @param array<array-key, string|null> $texts    What will be stored, by name. Null brings a default back.
	 * @param list<string>                  $warnings What the administrator should know afterwards.
	 * @param ViewLink|null                 $view     Where to deal with the warnings.
	 */
	private function __construct(
		private readonly Capability $capability,
		private readonly array $texts,
		public readonly array $warnings = [],
		public readonly ?array $view = null,
	) {
	}

	/**
	 * This waits for the sidecar if the capability has the hook.
	 *
	 * @param array<array-key, mixed> $values By name.
	 * @throws Failure If any is invalid. Its data lists them under `fields`.
	 */
	public static function checked( Capability $capability, array $values ): self {
		$definition = $capability->definition;
		$texts      = [];
		$errors     = [];
		foreach ( $values as $name => $value ) {
			$rule = $definition->settings[ $name ] ?? throw Validate::not_one_of( 'settings', $name, array_keys( $definition->settings ) );
			try {
				$texts[ $name ] = null === $value ? null : CapabilitySettings::checked( $definition->text( (string) ( $rule['title'] ?? $name ) ), $rule, $value );
			} catch ( Failure $failure ) {
				$errors[] = [ 'field' => [ $name ], 'message' => $failure->getMessage() ];
			}
		}
		if ( [] !== $errors ) {
			throw self::refusal( $errors, array_column( $errors, 'message' ) );
		}
		return in_array( self::HOOK, $definition->hooks, true ) ? self::checked_by_hook( $capability, $texts ) : new self( $capability, $texts );
	}

	/**
	 * @throws Failure If the hook has checked them beside other settings than those that are stored now.
	 */
	public function store(): void {
		ToolRules::change(
			$this->capability,
			function ( array $chosen ): array {
				$stored = (array) ( $chosen['settings'] ?? [] );
				if ( in_array( self::HOOK, $this->capability->definition->hooks, true ) && ( $this->capability->chosen['settings'] ?? [] ) !== $stored ) {
					throw new Failure( 'conflict', __( 'Someone else changed the settings at the same moment, so nothing was saved. Try again.', 'selu-bridge' ), 409 );
				}
				return [ 'settings' => $this->applied_to( $stored ) ] + $chosen;
			}
		);
	}

	/**
	 * @param array<array-key, mixed> $stored
	 * @return array<array-key, string>
	 */
	public function applied_to( array $stored ): array {
		return array_filter( $this->texts + $stored, is_string( ... ) );
	}

	/**
	 * After store(), syncs if the tools' descriptions quote the settings.
	 *
	 * @return list<string> The warnings.
	 */
	public function finish(): array {
		$synced = $this->capability->definition->quotes_settings ? Failure::caught( static fn (): mixed => Sync::from( Connection::current() ) ) : null;
		return is_wp_error( $synced )
			? [ ...$this->warnings, __( 'Agents read the earlier settings in the tools’ descriptions until the next sync.', 'selu-bridge' ) . ' ' . $synced->get_error_message() ]
			: $this->warnings;
	}

	/**
	 * @param array<array-key, string|null> $texts
	 */
	private static function checked_by_hook( Capability $capability, array $texts ): self {
		$config = array_filter( $texts + ( $capability->chosen['settings'] ?? [] ), is_string( ... ) );
		/** @var array{settings: array<array-key, string>, errors: list<FieldError>, warnings: list<string>, view: ViewLink|null} $answer */
		$answer = Hooks::run( $capability, self::HOOK, [ 'config' => (object) $config ] );
		$errors = $answer['errors'];
		if ( [] !== $errors ) {
			throw self::refusal( $errors, array_map( static fn ( array $error ): string => self::place( $capability->definition, $error['field'] ) . $error['message'], $errors ) );
		}
		foreach ( $answer['settings'] as $name => $text ) {
			// An untouched default is not stored, so that it still follows an update.
			$default = $capability->definition->settings[ $name ]['default'] ?? null;
			if ( array_key_exists( $name, $config ) || ( is_string( $default ) ? $text : json_decode( $text, true ) ) !== $default ) {
				$texts[ $name ] = $text;
			}
		}
		return new self( $capability, $texts, $answer['warnings'], $answer['view'] );
	}

	/**
	 * Such as "Services, row 2, Duration: ".
	 *
	 * @param list<int|string> $field
	 */
	private static function place( CapabilityDefinition $definition, array $field ): string {
		$rule  = [ 'properties' => $definition->settings ];
		$words = [];
		foreach ( $field as $key ) {
			$rule = JsonSchema::member( $rule, $key );
			/* translators: %d: A row's number. */
			$words[] = is_int( $key ) ? sprintf( __( 'row %d', 'selu-bridge' ), $key + 1 ) : $definition->text( (string) ( $rule['title'] ?? $key ) );
		}
		return [] === $words ? '' : implode( ', ', $words ) . ': ';
	}

	/**
	 * @param list<FieldError> $errors
	 * @param list<string>     $lines
	 */
	private static function refusal( array $errors, array $lines ): Failure {
		return new Failure( 'invalid_request', implode( "\n", array_slice( $lines, 0, self::MAX_ERRORS ) ), 400, 'no', [ 'fields' => $errors ] );
	}
}
