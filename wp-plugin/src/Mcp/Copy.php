<?php

declare( strict_types=1 );

namespace SeluBridge\Mcp;

use ReflectionClass;
use WP\MCP\Core\McpAdapter;
use WP\MCP\Core\McpServer;
use WP\MCP\Transport\HttpTransport;

/**
 * One copy of the MCP Adapter's code. Plugins and themes bundle their own, and PHP takes each class from the first
 * autoloader that has it, so one request can run classes of several copies.
 */
final class Copy {
	private function __construct( private readonly string $folder, private readonly ?string $known_version ) {
	}

	/**
	 * @return list<self> The copies that supply the official class names, oldest first.
	 */
	public static function loaded(): array {
		$copies = [];
		// The first is loaded along with its plugin, and the others only once all autoloaders are there.
		foreach ( class_exists( McpAdapter::class ) ? [ McpAdapter::class, McpServer::class, HttpTransport::class ] : [] as $class ) {
			if ( class_exists( $class ) ) {
				$copy = self::of( $class );
				$copies[ $copy->folder ] ??= $copy;
			}
		}
		usort( $copies, static fn ( self $a, self $b ): int => (int) version_compare( $a->version(), $b->version() ) );
		return $copies;
	}

	/**
	 * @param class-string $class One that lies in a folder directly below the adapter's `includes`.
	 */
	public static function of( string $class ): self {
		$version = defined( "{$class}::VERSION" ) ? (string) constant( "{$class}::VERSION" ) : null;
		return new self( dirname( (string) ( new ReflectionClass( $class ) )->getFileName(), 2 ), $version );
	}

	public function version(): string {
		return $this->known_version ?? $this->stated_version();
	}

	/**
	 * The name of the plugin or theme that holds the copy, or else its folder.
	 */
	public function owner(): string {
		require_once ABSPATH . 'wp-admin/includes/plugin.php';
		foreach ( self::homes() as $home => $name ) {
			$real = realpath( $home );
			if ( false !== $real && str_starts_with( $this->folder, $real . DIRECTORY_SEPARATOR ) ) {
				return $name;
			}
		}
		return $this->folder;
	}

	/**
	 * Read from the file, because another copy's class has taken the name.
	 */
	private function stated_version(): string {
		$file  = "{$this->folder}/Core/McpAdapter.php";
		$found = [];
		return is_file( $file ) && 1 === preg_match( '/const VERSION\s*=\s*\'([^\']+)/', (string) file_get_contents( $file ), $found ) ? $found[1] : '0';
	}

	/**
	 * @return iterable<string, string> The folder of each plugin, must-use plugin and theme, with its name.
	 */
	private static function homes(): iterable {
		/** @var array{Name: string} $plugin */
		foreach ( get_plugins() as $file => $plugin ) {
			yield (string) constant( 'WP_PLUGIN_DIR' ) . '/' . explode( '/', (string) $file )[0] => $plugin['Name'];
		}
		// A must-use plugin is one file, which keeps its code in a folder beside it.
		/** @var array<string, array{Name: string}> $must_use */
		$must_use = get_mu_plugins();
		foreach ( (array) glob( (string) constant( 'WPMU_PLUGIN_DIR' ) . '/*', GLOB_ONLYDIR ) as $folder ) {
			$name = basename( (string) $folder );
			yield (string) $folder => $must_use[ "{$name}.php" ]['Name'] ?? "mu-plugins/{$name}";
		}
		foreach ( wp_get_themes() as $theme ) {
			yield $theme->get_stylesheet_directory() => (string) $theme->get( 'Name' );
		}
	}
}
