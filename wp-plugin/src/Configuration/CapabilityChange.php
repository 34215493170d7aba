<?php

declare( strict_types=1 );

namespace SeluBridge\Configuration;

use SeluBridge\Catalog\Capability;
use SeluBridge\Catalog\Tool;
use SeluBridge\Support\Options;

/**
 * The change that a document makes to one capability.
 */
final class CapabilityChange {
	/** As an accepted text, it makes the review show the whole of the present definition. */
	public const UNKNOWN_TEXT = '{}';

	/** @var list<string> */
	public readonly array $lines;

	public function __construct( private readonly Capability $before, public readonly Capability $after ) {
		$this->lines = Differences::between( Document::of_capability( $before ), Document::of_capability( $after ), "capabilities.{$after->definition->id}" );
	}

	/**
	 * Whether the sidecar may now describe its tools differently.
	 */
	public function needs_sync(): bool {
		$definition = $this->after->definition;
		return [] !== $this->lines && ( $definition->is_dynamic || ( $definition->quotes_settings && ( $this->before->chosen['settings'] ?? [] ) !== ( $this->after->chosen['settings'] ?? [] ) ) );
	}

	public function withdraws_grant(): bool {
		return $this->before->is_granted() && ! $this->after->is_granted();
	}

	public function store(): void {
		if ( [] === $this->lines ) {
			return;
		}
		ToolRules::change( $this->after, fn (): array => $this->after->chosen );
		$accepted = array_filter( Tool::released( $this->after->tools ), static fn ( Tool $tool ): bool => ! $tool->is_held() );
		if ( [] !== $accepted ) {
			Pins::keep_texts( $this->after, array_values( $accepted ) );
		}
		$this->forget_texts();
	}

	/**
	 * The site has no text for a definition that was accepted elsewhere, and the one that it has would mislead.
	 */
	private function forget_texts(): void {
		$known = array_column( array_column( $this->after->tools, 'definition' ), 'pin', 'name' );
		$texts = [];
		foreach ( Document::rules( $this->after ) as $name => $rule ) {
			$pins = [ $known[ $name ] ?? '', $this->before->chosen['tools'][ $name ]['pin'] ?? '' ];
			if ( 'released' === $rule['exposure'] && ! in_array( $rule['pin'] ?? null, $pins, true ) ) {
				$texts[ $name ] = self::UNKNOWN_TEXT;
			}
		}
		if ( [] !== $texts ) {
			$accepted = [ $this->after->definition->installation => [ 'capability' => self::UNKNOWN_TEXT, 'tools' => $texts ] ];
			Options::change( Options::DEFINITIONS, static fn ( array $stored ): array => array_replace_recursive( $stored, [ 'accepted' => $accepted ] ) );
		}
	}
}
