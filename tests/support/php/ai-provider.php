<?php
/**
 * An AI provider as a provider's own plugin registers it, with its key in WordPress's connectors. It talks to the
 * address in the option test_model_url.
 */

declare( strict_types=1 );

use WordPress\AiClient\AiClient;
use WordPress\AiClient\Providers;
use WordPress\AiClient\Providers\Http;
use WordPress\AiClient\Providers\Models;

final class AcmeModels implements Providers\Contracts\ModelMetadataDirectoryInterface, Providers\Contracts\ProviderAvailabilityInterface {
	public function isConfigured(): bool {
		return true;
	}

	public function listModelMetadata(): array {
		return array_map( $this->getModelMetadata( ... ), [ 'acme/large', 'plain' ] );
	}

	public function hasModelMetadata( string $modelId ): bool {
		return true;
	}

	public function getModelMetadata( string $modelId ): Models\DTO\ModelMetadata {
		$options = 'plain' === $modelId ? [] : [ new Models\DTO\SupportedOption( Models\Enums\OptionEnum::functionDeclarations() ) ];
		return new Models\DTO\ModelMetadata( $modelId, ucfirst( $modelId ), [ Models\Enums\CapabilityEnum::textGeneration() ], $options );
	}
}

// @mago-expect lint:single-class-per-file It is one plugin file.
final class AcmeModel extends Providers\OpenAiCompatibleImplementation\AbstractOpenAiCompatibleTextGenerationModel {
	protected function createRequest( Http\Enums\HttpMethodEnum $method, string $path, array $headers = [], $data = null ): Http\DTO\Request {
		return new Http\DTO\Request( $method, get_option( 'test_model_url' ) . "/{$path}", $headers, $data, $this->getRequestOptions() );
	}
}

// @mago-expect lint:single-class-per-file
final class AcmeProvider extends Providers\AbstractProvider {
	protected static function createModel( Models\DTO\ModelMetadata $modelMetadata, Providers\DTO\ProviderMetadata $providerMetadata ): Models\Contracts\ModelInterface {
		return new AcmeModel( $modelMetadata, $providerMetadata );
	}

	protected static function createProviderMetadata(): Providers\DTO\ProviderMetadata {
		return new Providers\DTO\ProviderMetadata( 'acme', 'Acme AI', Providers\Enums\ProviderTypeEnum::cloud(), null, Http\Enums\RequestAuthenticationMethod::apiKey() );
	}

	protected static function createProviderAvailability(): Providers\Contracts\ProviderAvailabilityInterface {
		return new AcmeModels();
	}

	protected static function createModelMetadataDirectory(): Providers\Contracts\ModelMetadataDirectoryInterface {
		return new AcmeModels();
	}
}

add_action( 'init', static fn () => AiClient::defaultRegistry()->registerProvider( AcmeProvider::class ), 5 );
add_filter( 'pre_option_connectors_ai_acme_api_key', static fn (): string => 'the-owners-key' );
add_filter( 'http_allowed_safe_ports', static fn (): array => [ wp_parse_url( get_option( 'test_model_url' ), PHP_URL_PORT ) ] );
