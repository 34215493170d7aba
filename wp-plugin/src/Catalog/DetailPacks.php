<?php

declare( strict_types=1 );

namespace SeluBridge\Catalog;

/**
 * Stores tools' details in compressed packs, which are opened on demand. Details are most of a catalog's size, and a
 * call needs only those of its own tool.
 *
 * @phpstan-import-type StoredCapability from CapabilityDefinition
 * @phpstan-import-type StoredDetails from ToolDetails
 * @phpstan-import-type StoredTool from ToolDefinition
 */
final class DetailPacks {
	/** The keys that registering a tool needs. Each request reads them for all tools. */
	private const UNPACKED_KEYS        = [ 'name', 'ability', 'mcp_name', 'label', 'description', 'annotations', 'policy', 'pin' ];
	private const TOOLS_PER_PACK = 32;

	/**
	 * @param array<int, string|array<array-key, StoredDetails>> $packs A pack is a plain array once it is opened, or if PHP has no zlib.
	 */
	public function __construct( private array $packs ) {
	}

	/**
	 * @param StoredCapability $capability
	 * @return array<string, mixed> The capability as it is stored. Pins keeps the pinned texts.
	 */
	public static function packed( array $capability ): array {
		$tools = [];
		$packs = [];
		foreach ( array_chunk( $capability['tools'], self::TOOLS_PER_PACK ) as $index => $chunk ) {
			$pack = [];
			foreach ( $chunk as $tool ) {
				$pack[ $tool['name'] ] = array_diff_key( $tool, array_flip( [ ...self::UNPACKED_KEYS, 'pinned' ] ) );
				$tools[]               = [ 'pack' => $index ] + array_intersect_key( $tool, array_flip( self::UNPACKED_KEYS ) );
			}
			$packs[] = function_exists( 'gzdeflate' ) ? base64_encode( (string) gzdeflate( serialize( $pack ) ) ) : $pack;
		}
		return [ 'pinned' => '', 'tools' => $tools, 'packs' => $packs ] + $capability;
	}

	/**
	 * @param StoredTool $tool In format 1 it has no `pack`, and holds its details itself.
	 * @return StoredDetails
	 */
	public function of( array $tool ): array {
		$index = $tool['pack'] ?? null;
		if ( null === $index ) {
			/** @var StoredDetails */
			return $tool;
		}
		$pack = $this->packs[ $index ];
		if ( is_string( $pack ) ) {
			/** @var array<array-key, StoredDetails> $pack */
			$pack                  = unserialize( (string) gzinflate( (string) base64_decode( $pack, true ) ), [ 'allowed_classes' => false ] );
			$this->packs[ $index ] = $pack;
		}
		return $pack[ $tool['name'] ];
	}
}
