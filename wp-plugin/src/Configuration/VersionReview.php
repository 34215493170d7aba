<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\CapabilityDefinition;
use SeluBridge\Ledger\Entry;
use SeluBridge\Ledger\Table;
use SeluBridge\Sidecar\PackageVersions;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Readable;

/**
 * What would change if the site switched a capability to another version.
 *
 * @phpstan-import-type Comparison from PackageVersions
 * @phpstan-import-type Difference from Pins
 * @phpstan-import-type File from PackageVersions
 * @phpstan-import-type Version from CapabilityDefinition
 */
final class VersionReview {
	/** @var Version */
	public readonly array $version;
	/** The capability as it would be, with this site's choices. */
	public readonly Capability $other;
	/** @var list<Difference> For DefinitionParts. */
	public readonly array $differences;
	/** @var list<File> */
	public readonly array $files;
	/** When the data was backed up as that version left it. Null if there is nothing to restore. */
	public readonly ?int $backup_at;

	/**
	 * @param Capability $capability As the site runs it.
	 * @param Comparison $comparison
	 */
	public function __construct( public readonly Capability $capability, private readonly array $comparison ) {
		$this->version     = $comparison['version'];
		$this->other       = new Capability( $comparison['capability'], $capability->chosen );
		$this->differences = Pins::differences_to( $capability, $this->other, Pins::texts_in( $comparison['capability'] ) );
		$this->files       = $comparison['files'];
		$this->backup_at   = $this->is_update() ? null : $comparison['backup_at'];
	}

	public function is_update(): bool {
		return $this->version['number'] > ( $this->capability->definition->version['number'] ?? 0 );
	}

	/**
	 * @return list<string> What an administrator should know first, apart from the data.
	 */
	public function warnings(): array {
		$before  = $this->capability->tool_labels();
		$after   = $this->other->tool_labels();
		$listed  = static fn ( string $sentence, array $labels ): ?string => [] === $labels ? null : sprintf( $sentence, wp_sprintf_l( '%l', $labels ) );
		$missing = $this->other->missing_requirement();
		$waiting = $this->waiting_calls();
		return array_values(
			array_filter(
				[
					$this->other->asks_for_more() ? __( 'It asks for more than you have allowed.', 'selu-bridge' ) : null,
					/* translators: %s: The reason. */
					null === $missing ? null : sprintf( __( 'Its tools would not be available. %s', 'selu-bridge' ), $missing ),
					...$this->refused_settings(),
					/* translators: %s: A list of tools. */
					$listed( __( 'It does not have these tools: %s.', 'selu-bridge' ), array_diff_key( $before, $after ) ),
					/* translators: %s: A list of tools. */
					$listed( __( 'It adds these tools: %s.', 'selu-bridge' ), array_diff_key( $after, $before ) ),
					/* translators: %s: A number of calls. */
					0 === $waiting ? null : sprintf( _n( '%s call that waits for approval will be cancelled.', '%s calls that wait for approval will be cancelled.', $waiting, 'selu-bridge' ), number_format_i18n( $waiting ) ),
				]
			)
		);
	}

	/**
	 * @return array<string, string> What can become of the stored data in words, by StoredData's value. Empty if it keeps none.
	 */
	public function data_choices(): array {
		if ( ! $this->other->definition->requests['storage'] ) {
			return [];
		}
		$number = $this->version['number'];
		$keep   = match ( true ) {
			/* translators: %d: A version's number. */
			$this->is_update()                          => __( 'Its stored data is kept, and is backed up before version %d first gets it.', 'selu-bridge' ),
			/* translators: %d: A version's number. */
			$number === $this->comparison['data_user'] => __( 'Its stored data is kept as it is now. Version %d was the last to have it.', 'selu-bridge' ),
			/* translators: %d: A version's number. */
			default                                     => __( 'Its stored data is kept as it is now, so nothing is lost. If a newer version has changed its form, version %d may be unable to read it.', 'selu-bridge' ),
		};
		/* translators: %s: A date and time. */
		$restore = __( 'Its stored data is put back as it was on %s. All that was stored or changed since, such as new bookings, is dropped. The sidecar keeps a copy of the present data.', 'selu-bridge' );
		return [ StoredData::Keep->value => sprintf( $keep, $number ) ]
			+ ( null === $this->backup_at ? [] : [ StoredData::Restore->value => sprintf( $restore, Readable::time( $this->backup_at ) ) ] );
	}

	/**
	 * @return list<array{title: string, diff: string|null}> Each file that differs, with its changed lines if they can be shown.
	 */
	public function changed_files(): array {
		$titles = [
			/* translators: %s: A file's name. */
			'added'   => __( '%s is new', 'selu-bridge' ),
			/* translators: %s: A file's name. */
			'removed' => __( '%s is gone', 'selu-bridge' ),
			/* translators: %s: A file's name. */
			'changed' => __( '%s has changed', 'selu-bridge' ),
		];
		$files = array_map( static fn ( array $file ): array => [ 'title' => sprintf( $titles[ $file['change'] ], Readable::text( $file['path'] ) ), 'diff' => null === $file['diff'] ? null : Readable::text( $file['diff'] ) ], $this->files );
		$more  = $this->comparison['more_files'];
		/* translators: %s: A number of files. */
		return 0 === $more ? $files : [ ...$files, [ 'title' => sprintf( _n( '%s more file differs', '%s more files differ', $more, 'selu-bridge' ), number_format_i18n( $more ) ), 'diff' => null ] ];
	}

	/**
	 * @return array<string, string> By tool name.
	 */
	public function pins(): array {
		return array_column( array_column( $this->other->tools, 'definition' ), 'pin', 'name' );
	}

	/**
	 * @return list<string>
	 */
	private function refused_settings(): array {
		$refusals = [];
		foreach ( array_intersect_key( $this->capability->chosen['settings'] ?? [], $this->other->definition->settings ) as $name => $text ) {
			try {
				CapabilitySettings::checked( $name, $this->other->definition->settings[ $name ], $text );
			} catch ( Failure $failure ) {
				/* translators: %s: The reason. */
				$refusals[] = sprintf( __( 'Its calls would fail until you change a setting. %s', 'selu-bridge' ), $failure->getMessage() );
			}
		}
		return $refusals;
	}

	private function waiting_calls(): int {
		$rows = Table::rows( 'SELECT pin FROM {calls} WHERE state = %s AND installation = %s AND deadline > %d', Entry::WAITING, $this->other->definition->installation, Entry::now() );
		return count( array_diff( array_column( $rows, 'pin' ), $this->pins() ) );
	}
}
