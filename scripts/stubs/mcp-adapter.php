<?php
/**
 * For the analyzer only: the names of the MCP Adapter that the plugin refers to.
 */

namespace WP\MCP\Core {
	final class McpAdapter {
		public function create_server( mixed ...$arguments ): mixed {}
		/** @return array<string, McpServer> */
		public function get_servers(): array {}
	}

	final class McpServer {
		public function get_server_route_namespace(): string {}
		public function get_server_route(): string {}
		/** @return array<array-key, object> */
		public function get_tools( mixed ...$schema ): array {}
		/** @return array<array-key, object> */
		public function get_resources( mixed ...$schema ): array {}
		/** @return array<array-key, object> */
		public function get_prompts( mixed ...$schema ): array {}
	}

	/** What its tools, resources and prompts have in common. */
	interface Component {
		/** @return array{ability?: string} */
		public function get_adapter_meta(): array;
	}
}

namespace WP\McpSchema {
	final class Schemas {
		public static function create(): self {}
		public function forVersion( string $version ): object {}
	}
}

namespace WP\MCP\Domain\Prompts {
	final class McpPrompt {
		/** @param array<string, mixed> $config */
		public static function fromArray( array $config ): mixed {}
	}
}

namespace WP\MCP\Servers {
	final class DefaultServerFactory {}
}

namespace WP\MCP\Transport {
	final class HttpTransport {}
}
