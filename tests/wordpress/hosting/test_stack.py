"""That a site runs on the parts that were asked for, so that no stack passes by default."""

import pytest

FACTS = """
return [
    'mysql'            => ! str_contains( $GLOBALS['wpdb']->db_server_info(), 'MariaDB' ),
    'newest-php'       => PHP_VERSION_ID >= 80500,
    'redis'            => wp_using_ext_object_cache(),
    'wordpress-6.9'    => str_starts_with( wp_get_wp_version(), '6.9' ),
    'prefixed-adapter' => class_exists( 'Hosting\\WP\\MCP\\Core\\McpAdapter', false ),
];
"""


def test_the_site_has_the_parts_of_its_stack(site, stack_parts):
    assert stack_parts <= {part for part, is_there in site.php(FACTS).items() if is_there}


@pytest.mark.slow
def test_the_redis_site_keeps_its_cache_between_requests(redis_site):
    assert redis_site.php("return wp_cache_add( 'bell', [ 1 ], 'shop' );") is True
    assert redis_site.php("return wp_cache_add( 'bell', [ 2 ], 'shop' );") is False
    assert redis_site.cli("return wp_cache_get( 'bell', 'shop' );") == [1]


def test_a_cache_plugin_may_write_at_the_top_of_the_configuration(site):
    config = site.root / "wp-config.php"
    before = config.read_text()
    config.write_text(before.replace("<?php", "<?php\ndefine( 'SHOP_CACHE', true );", 1))
    try:
        assert site.cli("return SHOP_CACHE;") is True
    finally:
        config.write_text(before)
