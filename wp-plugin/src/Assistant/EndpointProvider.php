<?php

declare( strict_types=1 );

namespace SeluBridge\Assistant;

use Override;
use SeluBridge\Configuration\AssistantSettings;
use WordPress\AiClient\AiClient;
use WordPress\AiClient\Providers\AbstractProvider;
use WordPress\AiClient\Providers\Contracts\ModelMetadataDirectoryInterface;
use WordPress\AiClient\Providers\Contracts\ProviderAvailabilityInterface;
use WordPress\AiClient\Providers\DTO\ProviderMetadata;
use WordPress\AiClient\Providers\Enums\ProviderTypeEnum;
use WordPress\AiClient\Providers\Http\DTO\ApiKeyRequestAuthentication;
use WordPress\AiClient\Providers\Http\Enums\RequestAuthenticationMethod;
use WordPress\AiClient\Providers\Models\Contracts\ModelInterface;
use WordPress\AiClient\Providers\Models\DTO\ModelMetadata;
use WordPress\AiClientDependencies\Nyholm\Psr7\Uri;

/**
 * A provider of WordPress's AI client for any OpenAI-compatible endpoint. It is registered only while the assistant
 * asks it, so other plugins' prompts never go there.
 */
final class EndpointProvider extends AbstractProvider {
	public const ID = 'selu-bridge';

	public static function register(): void {
		$registry = AiClient::defaultRegistry();
		$registry->registerProvider( self::class );
		// The client always sends a key. A server that needs none ignores it.
		$registry->setProviderRequestAuthentication( self::class, new ApiKeyRequestAuthentication( ModelKey::get() ?? 'none' ) );
		add_filter( 'http_request_args', [ self::class, 'allow_address' ], 10, 2 );
	}

	/**
	 * The client refuses private addresses and unusual ports, where local models are. This lifts that for the one
	 * address that an administrator has entered, and follows no redirect from it.
	 *
	 * @param array<string, mixed> $options
	 * @return array<string, mixed>
	 */
	public static function allow_address( array $options, string $url ): array {
		$own = [ 'reject_unsafe_urls' => false, 'redirection' => 0, 'limit_response_size' => EndpointModel::MAX_REPLY_BYTES + 1 ];
		// The client writes the host in lower case, and leaves a default port out.
		return (string) new Uri( AssistantSettings::completions_url() ) === $url ? $own + $options : $options;
	}

	#[Override]
	protected static function createModel( ModelMetadata $modelMetadata, ProviderMetadata $providerMetadata ): ModelInterface {
		return new EndpointModel( $modelMetadata, $providerMetadata );
	}

	#[Override]
	protected static function createProviderMetadata(): ProviderMetadata {
		return new ProviderMetadata( self::ID, 'OpenAI-compatible endpoint', ProviderTypeEnum::server(), null, RequestAuthenticationMethod::apiKey() );
	}

	#[Override]
	protected static function createProviderAvailability(): ProviderAvailabilityInterface {
		return new EndpointDirectory();
	}

	#[Override]
	protected static function createModelMetadataDirectory(): ModelMetadataDirectoryInterface {
		return new EndpointDirectory();
	}
}
