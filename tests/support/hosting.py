"""Must-use plugins that make the tests' site behave as on other hosts."""

from contextlib import contextmanager

PLAIN_PERMALINKS = "add_filter( 'pre_option_permalink_structure', fn () => '' );"
_UNDER_BLOG = """
    if ( 'cli' === PHP_SAPI ) { $_SERVER['REQUEST_URI'] = '/blog/'; }
    foreach ( [ 'option_home', 'option_siteurl' ] as $hook ) { add_filter( $hook, fn () => WP_HOME . '/blog', 99 ); }
    add_filter( 'selu_bridge_site_address', fn () => WP_HOME );
    if ( ! str_starts_with( $_SERVER['REQUEST_URI'], '/blog/' ) ) { http_response_code( 404 ); exit; }
"""


def at_address(url):
    """The site believes that it is there. Its proxy says whether a request came by HTTPS."""
    return f"""
        foreach ( [ 'option_home', 'option_siteurl' ] as $hook ) {{ add_filter( $hook, fn () => '{url}', 99 ); }}
        add_filter( 'selu_bridge_site_address', fn () => WP_HOME );
        if ( 'https' === ( $_SERVER['HTTP_X_FORWARDED_PROTO'] ?? '' ) ) {{ $_SERVER['HTTPS'] = 'on'; }}
    """


@contextmanager
def under_blog(site):
    """Moves the site to /blog. Anything outside that gets a 404."""
    (site.root / "blog").symlink_to(".")
    try:
        with site.plugin(_UNDER_BLOG):
            yield f"{site.url}/blog"
    finally:
        (site.root / "blog").unlink()
