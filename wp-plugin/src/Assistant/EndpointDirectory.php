<?php

declare( strict_types=1 );

namespace SeluBridge\Assistant;

use Override;
use SeluBridge\Configuration\AssistantSettings;
use WordPress\AiClient\Providers\Contracts\ModelMetadataDirectoryInterface;
use WordPress\AiClient\Providers\Contracts\ProviderAvailabilityInterface;
use WordPress\AiClient\Providers\Models\DTO\ModelMetadata;
use WordPress\AiClient\Providers\Models\DTO\SupportedOption;
use WordPress\AiClient\Providers\Models\Enums\CapabilityEnum;
use WordPress\AiClient\Providers\Models\Enums\OptionEnum;

/**
 * Knows the endpoint's model by its name alone. It lists none, so the AI client never picks it by itself.
 */
final class EndpointDirectory implements ModelMetadataDirectoryInterface, ProviderAvailabilityInterface {
	#[Override]
	public function isConfigured(): bool {
		return '' !== AssistantSettings::text( 'base_url' );
	}

	#[Override]
	public function listModelMetadata(): array {
		return [];
	}

	#[Override]
	public function hasModelMetadata( string $modelId ): bool {
		return AssistantSettings::text( 'model' ) === $modelId;
	}

	#[Override]
	public function getModelMetadata( string $modelId ): ModelMetadata {
		return new ModelMetadata( $modelId, $modelId, [ CapabilityEnum::textGeneration(), CapabilityEnum::chatHistory() ], [ new SupportedOption( OptionEnum::functionDeclarations() ) ] );
	}
}
