"""Plugins that bring their own copy of the MCP Adapter."""

from string import Template

_PLUGIN = Template(r"""<?php
/**
 * Plugin Name: $name
 * Theme Name: $name
 */
spl_autoload_register(
    static function ( string $$class ): void {
        foreach ( [ '${prefix}WP\\MCP\\' => 'includes', '${prefix}WP\\McpSchema\\' => 'schema' ] as $$start => $$folder ) {
            $$file = "$copy/$$folder/" . strtr( substr( $$class, strlen( $$start ) ), '\\', '/' ) . '.php';
            if ( str_starts_with( $$class, $$start ) && is_file( $$file ) ) {
                require $$file;
            }
        }
    },
    prepend: true
);
""")


def foreign_plugin(copy, prefix=""):
    """PHP that loads the adapter's classes from the folder `copy`, as Composer would, and starts it."""
    loader = _PLUGIN.substitute(name="Hosting", copy=copy, prefix=prefix)
    return f"{loader}add_action( 'plugins_loaded', [ '{prefix}WP\\MCP\\Core\\McpAdapter', 'instance' ] );"
