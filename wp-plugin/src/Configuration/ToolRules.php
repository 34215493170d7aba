<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Auth\Staff;
use SeluBridge\Catalog\AssistantUse;
use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Exposure;
use SeluBridge\Catalog\Tool;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Options;
use SeluBridge\Support\Validate;

/**
 * Checks and stores an administrator's decisions. They belong to an installation, so another
 * package that takes a capability's id inherits none of them.
 *
 * @phpstan-import-type Rule from Tool
 */
final class ToolRules {
	public const MAX_DESCRIPTION_LENGTH = 4000;
	public const MAX_CALLS              = 100_000;
	public const DAY                    = 86_400;

	/** The parts of a tool's rule that can be changed. Where null is allowed, it restores the default. */
	public const FIELDS = [
		'exposure'            => [ 'type' => 'string', 'enum' => [ 'off', 'internal', 'released' ], 'description' => 'From where the tool can be called.' ],
		'roles'               => [ 'type' => 'array', 'items' => [ 'type' => 'string' ], 'description' => 'The roles that may call it.' ],
		'confirm'             => [ 'type' => 'string', 'enum' => [ 'none', 'caller', 'staff' ], 'description' => 'Who must approve each call.' ],
		'description'         => [ 'type' => [ 'string', 'null' ], 'maxLength' => self::MAX_DESCRIPTION_LENGTH, 'description' => 'What agents read in place of the author’s description.' ],
		'rate_limit'          => [
			'type'        => [ 'object', 'null' ],
			'description' => 'How often one user may call it.',
			'properties'  => [
				'calls'   => [ 'type' => 'integer', 'minimum' => 1, 'maximum' => self::MAX_CALLS ],
				'seconds' => [ 'type' => 'integer', 'minimum' => 1, 'maximum' => self::DAY ],
			],
		],
		'deduplicate_seconds' => [ 'type' => [ 'integer', 'null' ], 'minimum' => 0, 'maximum' => self::DAY, 'description' => 'For how long an identical call gets the first one’s answer.' ],
		'email_staff'         => [ 'type' => 'boolean', 'description' => 'Whether staff get an email after each success.' ],
		'assistant'           => [ 'type' => 'string', 'enum' => [ 'off', 'signed_in', 'visitors' ], 'description' => 'For whom the site’s assistant may use it while it is released.' ],
	];

	/**
	 * Enabling or releasing a tool also grants what its capability requests, and a release is for
	 * the definition that is stored now.
	 *
	 * @param array<array-key, mixed> $changes Any of FIELDS.
	 * @throws Failure If one of them is invalid. Nothing has changed then.
	 */
	public static function change_tool( Tool $tool, array $changes ): void {
		self::change_tools( $tool->capability, [ [ $tool, $changes ] ] );
	}

	/**
	 * The same for several tools of one capability, in one write.
	 *
	 * @param list<array{Tool, array<array-key, mixed>}> $changes
	 * @throws Failure If one of them is invalid. Nothing has changed then.
	 */
	public static function change_tools( Capability $capability, array $changes ): void {
		$rules    = [];
		$tools    = [];
		$released = [];
		foreach ( $changes as [ $tool, $change ] ) {
			$rule = self::checked( $change );
			self::check_visitors( $tool, $rule );
			if ( Exposure::Released->value === ( $rule['exposure'] ?? null ) ) {
				$rule['pin'] = $tool->definition->pin;
				$released[]  = $tool;
			}
			$rules[ $tool->definition->name ] = $rule;
			$tools[]                            = $tool;
		}
		if ( [] !== $released ) {
			Pins::keep_texts( $capability, $released );
		}
		if ( [] !== array_column( $rules, 'confirm' ) ) {
			Staff::recount();
		}
		$grants = [] === array_diff( array_column( $rules, 'exposure' ), [ Exposure::Off->value ] ) ? [] : [ 'grants' => $capability->definition->requests ];
		self::change(
			$capability,
			static function ( array $chosen ) use ( $tools, $rules, $grants ): array {
				/** @var array<string, array<string, mixed>> $stored */
				$stored = $chosen['tools'] ?? [];
				foreach ( $tools as $tool ) {
					$name            = $tool->definition->name;
					$stored[ $name ] = $rules[ $name ] + ( $stored[ $name ] ?? $tool->rule );
				}
				return [ 'tools' => $stored ] + $grants + $chosen;
			}
		);
	}

	/**
	 * @param array<array-key, mixed> $changes Any of FIELDS.
	 * @return array<array-key, mixed> The changes as they are stored.
	 */
	public static function checked( array $changes ): array {
		Validate::fields( $changes, self::FIELDS );
		$rule = [];
		foreach ( $changes as $key => $value ) {
			$rule += match ( $key ) {
				'roles'       => [ $key => self::roles( $value ), 'reviewed' => true ],
				'description' => [ $key => trim( (string) $value ) ],
				'rate_limit'  => [ $key => null === $value ? null : array_intersect_key( (array) $value, self::FIELDS['rate_limit']['properties'] ) ],
				default       => [ $key => $value ],
			};
		}
		return $rule;
	}

	/**
	 * @param array<array-key, mixed> $changes As checked() returns them.
	 * @throws Failure If they open a tool to visitors that does not suit them.
	 */
	public static function check_visitors( Tool $tool, array $changes ): void {
		$visitors = AssistantUse::Visitors->value;
		/** @var Rule $rule */
		$rule   = $changes + $tool->rule;
		$opens  = $visitors === ( $rule['assistant'] ?? null ) && $visitors !== ( $tool->rule['assistant'] ?? null );
		$reason = $opens ? AssistantUse::why_not_for_visitors( new Tool( $tool->capability, $tool->definition, $rule ) ) : null;
		if ( null !== $reason ) {
			throw Failure::invalid( "{$tool->ability}: {$reason}" );
		}
	}

	public static function grant( Capability $capability ): void {
		self::change( $capability, static fn ( array $chosen ): array => [ 'grants' => $capability->definition->requests ] + $chosen );
	}

	public static function switch_off( Capability $capability ): void {
		self::change_tools( $capability, array_map( static fn ( Tool $tool ): array => [ $tool, [ 'exposure' => Exposure::Off->value ] ], $capability->tools ) );
	}

	public static function withdraw( Capability $capability ): void {
		self::switch_off( $capability );
		self::change( $capability, static fn ( array $chosen ): array => array_diff_key( $chosen, [ 'grants' => true ] ) );
	}

	/**
	 * @param callable(array<array-key, mixed>): array<array-key, mixed> $change
	 */
	public static function change( Capability $capability, callable $change ): void {
		$installation = $capability->definition->installation;
		Options::change(
			Options::CHOICES,
			static fn ( array $choices ): array => array_replace( $choices, [ $installation => $change( (array) ( $choices[ $installation ] ?? [] ) ) ] )
		);
	}

	/**
	 * @return list<string>
	 */
	private static function roles( mixed $value ): array {
		if ( ! is_array( $value ) || ! array_is_list( $value ) ) {
			throw Failure::invalid( __( 'roles: must be a list, such as ["customer"].', 'selu-bridge' ) );
		}
		$known = array_map( strval( ... ), array_keys( wp_roles()->get_names() ) );
		$roles = [];
		foreach ( $value as $role ) {
			$roles[] = is_string( $role ) && in_array( $role, $known, true ) ? $role : throw Validate::not_one_of( 'roles', $role, $known );
		}
		return array_values( array_unique( $roles ) );
	}
}
