<?php

declare( strict_types=1 );

namespace SeluBridge\Catalog;

/**
 * A tool's schemas and finer points. They are most of a catalog, and a call needs only its own, so they
 * are stored in compressed packs that are opened on demand.
 *
 * @phpstan-import-type Definition from Tool
 * @phpstan-import-type Description from Capability
 * @phpstan-type Bulk array{
 *     input_schema: array<string, mixed>, output_schema: array<string, mixed>,
 *     permission: string|null, deduplicate_seconds: int, background: bool,
 *     warnings?: list<string>, description_warnings?: list<string>, tokens?: int
 * }
 */
final class Details {
	/** What is needed to register a tool, and so is read for all of them. */
	private const AT_HAND        = [ 'name', 'ability', 'mcp_name', 'label', 'description', 'annotations', 'policy', 'pin' ];
	private const TOOLS_PER_PACK = 32;

	/**
	 * @param array<int, string|array<array-key, Bulk>> $packs Open already if PHP has no zlib.
	 */
	public function __construct( private array $packs ) {
	}

	/**
	 * @param Description $capability
	 * @return array<string, mixed> As it is stored: without the pinned texts, which Pins keeps.
	 */
	public static function packed( array $capability ): array {
		$tools = [];
		$packs = [];
		foreach ( array_chunk( $capability['tools'], self::TOOLS_PER_PACK ) as $index => $chunk ) {
			$pack = [];
			foreach ( $chunk as $tool ) {
				$pack[ $tool['name'] ] = array_diff_key( $tool, array_flip( [ ...self::AT_HAND, 'pinned' ] ) );
				$tools[]               = [ 'pack' => $index ] + array_intersect_key( $tool, array_flip( self::AT_HAND ) );
			}
			$packs[] = function_exists( 'gzdeflate' ) ? base64_encode( (string) gzdeflate( serialize( $pack ) ) ) : $pack;
		}
		return [ 'pinned' => '', 'tools' => $tools, 'packs' => $packs ] + $capability;
	}

	/**
	 * @param Definition $tool Without a `pack`, as in format 1, it has them itself.
	 * @return Bulk
	 */
	public function of( array $tool ): array {
		$index = $tool['pack'] ?? null;
		if ( null === $index ) {
			/** @var Bulk */
			return $tool;
		}
		$pack = $this->packs[ $index ];
		if ( is_string( $pack ) ) {
			/** @var array<array-key, Bulk> $pack */
			$pack                  = unserialize( (string) gzinflate( (string) base64_decode( $pack, true ) ), [ 'allowed_classes' => false ] );
			$this->packs[ $index ] = $pack;
		}
		return $pack[ $tool['name'] ];
	}
}
