<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Json;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Readable;
use SeluBridge\Support\Validate;
use stdClass;

/**
 * Collects what is wrong with a document, so that one refusal names all of it. Each problem starts with its path.
 */
final class DocumentCheck {
	private const MAX_PROBLEMS = 100;
	private const MAX_LENGTH   = 2000;

	/** @var list<Failure> */
	private array $problems = [];
	/** @var array<array-key, string> */
	private array $unknown_roles = [];

	/**
	 * @throws Failure If there are too many to go on.
	 */
	public function add( string $path, Failure $problem ): void {
		$message          = ( '' === $path ? '' : "{$path}: " ) . $problem->getMessage();
		$this->problems[] = new Failure( $problem->reason, $message, $problem->status );
		if ( count( $this->problems ) >= self::MAX_PROBLEMS ) {
			$this->problems[] = Failure::invalid( __( 'The rest was not checked.', 'selu-bridge' ) );
			$this->finish();
		}
	}

	/**
	 * @template T
	 * @param callable(): T $check
	 * @return T|null Null if it has thrown a problem.
	 */
	public function attempt( string $path, callable $check ): mixed {
		try {
			return $check();
		} catch ( Failure $problem ) {
			$this->add( $path, $problem );
			return null;
		}
	}

	/**
	 * @param list<array-key>|null $keys Those that it may have, or null for any.
	 * @return array<array-key, mixed> The members of an object, without those that are null or not allowed.
	 */
	public function members( string $path, mixed $value, ?array $keys = null ): array {
		if ( ! in_array( $value, [ null, [] ], true ) && ! $value instanceof stdClass && ( ! is_array( $value ) || array_is_list( $value ) ) ) {
			$this->add( $path, Failure::invalid( __( 'It must be an object.', 'selu-bridge' ) ) );
			return [];
		}
		$members = Readable::members( $value );
		$unknown = null === $keys ? [] : array_diff_key( $members, array_flip( $keys ) );
		if ( [] !== $unknown ) {
			/* translators: 1: A list of names, 2: Another. */
			$this->add( $path, Failure::invalid( sprintf( __( 'Unknown here: %1$s. Known: %2$s.', 'selu-bridge' ), self::listed( array_keys( $unknown ) ), self::listed( $keys ?? [] ) ) ) );
		}
		return array_filter( array_diff_key( $members, $unknown ), static fn ( mixed $member ): bool => null !== $member );
	}

	/**
	 * @param array<string, array<string, mixed>> $schemas By key.
	 * @return array<array-key, mixed> The members of an object that fit their schemas.
	 */
	public function fields( string $path, mixed $value, array $schemas ): array {
		$fields = [];
		foreach ( $this->members( $path, $value, array_keys( $schemas ) ) as $key => $member ) {
			$check   = static function () use ( $key, $member, $schemas ): array {
				Validate::fields( [ $key => $member ], $schemas );
				return [ $key => $member ];
			};
			$fields += $this->attempt( $path, $check ) ?? [];
		}
		return $fields;
	}

	/**
	 * @return list<string> Those of a list of roles that the site has.
	 */
	public function roles( string $path, mixed $value ): array {
		if ( ! is_array( $value ) || array_values( array_filter( $value, is_string( ... ) ) ) !== $value ) {
			$this->add( $path, Failure::invalid( __( 'It must be a list of roles, such as ["customer"].', 'selu-bridge' ) ) );
			return [];
		}
		$known                = array_filter( $value, Document::knows_role( ... ) );
		$unknown              = array_diff( $value, $known );
		$this->unknown_roles += array_combine( $unknown, $unknown );
		return Document::sorted( $known );
	}

	/**
	 * @throws Failure If there was any problem. It has the first one's code.
	 */
	public function finish(): void {
		/* translators: %s: A list of roles. */
		$roles    = [] === $this->unknown_roles ? [] : [ Failure::invalid( sprintf( __( 'This site lacks these roles: %s. Add them, or take them out of the configuration.', 'selu-bridge' ), self::listed( $this->unknown_roles ) ) ) ];
		$problems = [ ...$roles, ...$this->problems ];
		if ( [] !== $problems ) {
			$lines = array_map( static fn ( Failure $problem ): string => '• ' . Readable::text( mb_substr( $problem->getMessage(), 0, self::MAX_LENGTH ) ), $problems );
			throw new Failure( $problems[0]->reason, implode( "\n", [ __( 'The configuration cannot be applied, and nothing was changed.', 'selu-bridge' ), ...$lines ] ), $problems[0]->status );
		}
	}

	/**
	 * @param array<array-key, array-key> $names
	 */
	private static function listed( array $names ): string {
		return [] === $names ? '–' : implode( ', ', array_map( static fn ( int|string $name ): string => Json::encode( (string) $name ), $names ) );
	}
}
