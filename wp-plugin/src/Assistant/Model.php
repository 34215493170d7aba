<?php

declare( strict_types=1 );

namespace SeluBridge\Assistant;

use Exception;
use SeluBridge\Configuration\AssistantSettings;
use SeluBridge\Support\Failure;
use SeluBridge\Support\Sql;
use Throwable;
use WordPress\AiClient\AiClient;
use WordPress\AiClient\Providers\Http\DTO\RequestOptions;
use WordPress\AiClient\Providers\Models\Contracts\ModelInterface;
use WordPress\AiClient\Providers\Models\DTO\ModelRequirements;
use WordPress\AiClient\Providers\Models\DTO\RequiredOption;
use WordPress\AiClient\Providers\Models\Enums\CapabilityEnum;
use WordPress\AiClient\Providers\Models\Enums\OptionEnum;
use WordPress\AiClient\Results\DTO\GenerativeAiResult;
use WP_Error;

/**
 * The model that the owner has chosen, reached through WordPress's AI client. WordPress 6.9 has no such client.
 */
final class Model {
	/** Leaves room for a model that reasons before it answers. */
	public const MAX_REPLY_TOKENS = 2048;

	/** The client's errors after which a provider has generated nothing. */
	private const FREE_ERRORS     = [ 'prompt_prevented', 'prompt_invalid_argument', 'prompt_client_error', 'prompt_upstream_server_error' ];
	/** WordPress gives up connecting after ten seconds. A network error that comes later may have cut a reply short. */
	private const CONNECT_SECONDS = 12;

	public static function why_no_client(): ?string {
		return match ( true ) {
			! function_exists( 'wp_ai_client_prompt' ) => __( 'The assistant needs WordPress 7.0 or newer, which has the AI client. Update WordPress.', 'selu-bridge' ),
			! wp_supports_ai()                         => __( 'AI is switched off on this site, by WP_AI_SUPPORT in wp-config.php or by a plugin.', 'selu-bridge' ),
			default                                    => null,
		};
	}

	/**
	 * What is missing, as far as that is known without asking a provider.
	 */
	public static function why_unusable(): ?string {
		$provider = AssistantSettings::text( 'provider' );
		return self::why_no_client() ?? match ( true ) {
			'' === AssistantSettings::text( 'model' ) || '' === $provider . AssistantSettings::text( 'base_url' ) => __( 'The assistant has no model yet. Choose one from an AI provider, or enter a local model’s address.', 'selu-bridge' ),
			/* translators: %s: A provider's id. */
			'' !== $provider && ! AiClient::defaultRegistry()->hasProvider( $provider ) => sprintf( __( 'The AI provider “%s” is missing. Activate its plugin, or choose another model.', 'selu-bridge' ), $provider ),
			default => null,
		};
	}

	/**
	 * Null for an OpenAI-compatible endpoint, whose address visitors are not told.
	 */
	public static function provider_name(): ?string {
		$provider = AssistantSettings::text( 'provider' );
		return '' === $provider ? null : self::name_of( $provider );
	}

	/**
	 * Asks the site's providers, and leaves out any that fails to answer. It needs the AI client.
	 *
	 * @return list<array{provider: string, model: string, label: string}> The models that can use tools.
	 */
	public static function choices(): array {
		$registry = AiClient::defaultRegistry();
		$needs    = new ModelRequirements( [ CapabilityEnum::textGeneration() ], [ new RequiredOption( OptionEnum::functionDeclarations(), true ) ] );
		$choices  = [];
		foreach ( $registry->getRegisteredProviderIds() as $provider ) {
			try {
				$models = $registry->findProviderModelsMetadataForSupport( $provider, $needs );
			} catch ( Exception ) {
				continue;
			}
			$name = self::name_of( $provider );
			foreach ( $models as $model ) {
				$choices[] = [ 'provider' => $provider, 'model' => $model->getId(), 'label' => "{$name}: {$model->getName()}" ];
			}
		}
		return $choices;
	}

	/**
	 * How many calls of one reply are used. WordPress's providers each want several calls and their answers back in
	 * another shape, so their models get one at a time.
	 */
	public static function calls_per_reply(): int {
		return '' === AssistantSettings::text( 'provider' ) ? 5 : 1;
	}

	/**
	 * @throws Failure With the cause, which is for the owner. Its `ran` is "maybe" if the provider may charge for it.
	 */
	public static function ask( Prompt $prompt ): GenerativeAiResult {
		$seconds = AssistantSettings::number( 'wait_seconds' );
		$began   = time();
		// Hosts close an idle connection to the database sooner than that, and its locks would go with it.
		Failure::caught( static fn (): int => Sql::change( 'SET SESSION wait_timeout = %d', $seconds + 60 ) );
		try {
			$builder = wp_ai_client_prompt( $prompt->messages )
				->using_model( self::chosen() )
				->using_system_instruction( $prompt->instructions )
				->using_max_tokens( self::MAX_REPLY_TOKENS )
				->using_request_options( RequestOptions::fromArray( [ RequestOptions::KEY_TIMEOUT => (float) $seconds ] ) );
			// Providers refuse an empty list of tools.
			$result = ( [] === $prompt->tools ? $builder : $builder->using_function_declarations( ...$prompt->tools ) )->generate_text_result();
		} catch ( Throwable $error ) {
			// The client lets a TypeError through, which a reply of the wrong shape can cause.
			$result = new WP_Error( 'prompt_builder_error', $error->getMessage() );
		}
		if ( ! $result instanceof WP_Error ) {
			return $result;
		}
		$is_free = in_array( $result->get_error_code(), self::FREE_ERRORS, true )
			|| ( 'prompt_network_error' === $result->get_error_code() && time() - $began < min( $seconds, self::CONNECT_SECONDS ) );
		$cause   = str_replace( ModelKey::get() ?? "\0", '[hidden]', $result->get_error_message() );
		throw new Failure( 'model_failed', mb_substr( $cause, 0, 500 ), 502, $is_free ? 'no' : 'maybe' );
	}

	/**
	 * @mago-ignore analysis:possibly-static-access-on-interface The registry holds only classes.
	 */
	private static function name_of( string $provider ): string {
		return AiClient::defaultRegistry()->getProviderClassName( $provider )::metadata()->getName();
	}

	private static function chosen(): ModelInterface {
		$provider = AssistantSettings::text( 'provider' );
		if ( '' === $provider ) {
			EndpointProvider::register();
			$provider = EndpointProvider::ID;
		}
		return AiClient::defaultRegistry()->getProviderModel( $provider, AssistantSettings::text( 'model' ) );
	}
}
