"""Plugins and themes that bring their own copy of the MCP Adapter."""

import shutil
from contextlib import ExitStack, contextmanager
from string import Template

from support.stacks.parts import placed

NAME = "Shop Helper"
_HEADER = f"<?php\n/**\n * Plugin Name: {NAME}\n * Theme Name: {NAME}\n */\n"
# As Composer's loader does, it goes ahead of those that are already registered.
_LOADER = Template(r"""
spl_autoload_register(
    static function ( string $class ): void {
        foreach ( [ '${prefix}WP\MCP\\' => 'includes', '${prefix}WP\McpSchema\\' => 'schema' ] as $start => $folder ) {
            $file = "${copy}/$folder/" . strtr( substr( $class, strlen( $start ) ), '\\', '/' ) . '.php';
            if ( str_starts_with( $class, $start ) && is_file( $file ) ) {
                require $file;
            }
        }
    },
    prepend: true
);
if ( ${starts} ) {
    add_action( 'init', [ '${prefix}WP\MCP\Core\McpAdapter', 'instance' ], 10, 0 );
}
// Two running copies each complain that the other has registered the default server and its abilities.
add_action( 'doing_it_wrong_run', static function ( $function, $message ): void {
    $GLOBALS['is_about_adapter'] = str_contains( $message, 'mcp-adapter' );
}, 10, 2 );
add_filter( 'doing_it_wrong_trigger_error', static fn (): bool => ! $GLOBALS['is_about_adapter'] );
""")


def write_bundler(folder, version, *, file=None, starts=True):
    """Fills `folder` with a copy. `file` loads it, by default as a must-use plugin beside it."""
    copy = shutil.copytree(placed(f"mcp-adapter-{version}"), folder / "vendor/mcp-adapter")
    prefix = "Hosting\\" if version == "prefixed" else ""
    code = _LOADER.safe_substitute(copy=copy, prefix=prefix, starts=str(starts).lower())
    (file or folder.with_suffix(".php")).write_text(_HEADER + code)


@contextmanager
def bundled(site, version, home, *, official, starts=True):
    """Activates a bundler in `home`, a folder of wp-content, with or without the official plugin.

    A must-use plugin loads before the official one, and a plugin or theme after it.
    """
    folder = site.root / "wp-content" / home / "shop-helper"
    files = {"plugins": folder / "shop-helper.php", "themes": folder / "functions.php"}
    plugins = ["mcp-adapter/mcp-adapter.php"] if official else []
    plugins += ["selu-bridge/selu-bridge.php"]
    plugins += ["shop-helper/shop-helper.php"] if home == "plugins" else []
    choice = f"add_filter( 'option_active_plugins', fn () => {plugins} );"
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        stack.callback(folder.with_suffix(".php").unlink, missing_ok=True)
        write_bundler(folder, version, file=files.get(home), starts=starts)
        if home == "themes":
            (folder / "style.css").write_text(_HEADER.removeprefix("<?php"))
            (folder / "index.php").touch()
            choice += "add_filter( 'stylesheet', $f = fn () => 'shop-helper' ); add_filter( 'template', $f );"
            choice += "add_filter( 'pre_site_transient_theme_roots', fn () => [ 'shop-helper' => '/themes' ] );"
        stack.enter_context(site.plugin(choice))
        yield
