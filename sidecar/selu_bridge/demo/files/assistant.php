<?php
/**
 * Puts a model behind the assistant, and makes that live. Argument: the site's folder. Input: the model as JSON.
 */

declare( strict_types=1 );

require "{$argv[1]}/wp-load.php";

/** @var array{name: string, base_url: string, key: string|null} $model */
$model = json_decode( (string) stream_get_contents( STDIN ), true );

try {
	SeluBridge\Configuration\Preferences::change( [ 'assistant' => true, 'assistant_provider' => '', 'assistant_model' => $model['name'], 'assistant_base_url' => $model['base_url'] ] );
	'' === (string) $model['key'] ? SeluBridge\Assistant\ModelKey::delete() : SeluBridge\Assistant\ModelKey::set( (string) $model['key'] );
} catch ( SeluBridge\Support\Failure $failure ) {
	// @mago-expect lint:use-wp-functions WordPress cannot write to a stream.
	fwrite( STDERR, $failure->getMessage() );
	exit( 1 );
}
