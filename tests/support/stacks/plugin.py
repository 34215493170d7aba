"""The pytest plugin for `--stack`, which runs the WordPress tests on other parts than the demo's.

It leaves out the tests that need no site, and those that are about containers.
"""

import re

import pytest

from support.stacks.parts import is_placed

# Each part, with the folder that a developer must put into the cache for it, if any.
PARTS = {
    "mysql": None,
    "newest-php": None,
    "redis": None,
    "wordpress-6.9": "wordpress-6.9",
    "prefixed-adapter": "mcp-adapter-prefixed",
}


def pytest_addoption(parser):
    parser.addoption("--stack", default="", help=f"joined by + or a comma, of: {', '.join(PARTS)}")


def _asked_for(config):
    return set(filter(None, re.split("[+,]", config.getoption("--stack"))))


def _missing(config):
    return {part for part in _asked_for(config) if PARTS[part] and not is_placed(PARTS[part])}


def pytest_configure(config):
    if unknown := _asked_for(config) - set(PARTS):
        raise pytest.UsageError(f"--stack takes {', '.join(PARTS)}, not {', '.join(unknown)}.")
    if {"newest-php", "redis"} <= _asked_for(config):
        raise pytest.UsageError("Debian has no Redis extension for its newest PHP.")


def _depends_on_the_stack(item):
    fixtures = set(item.fixturenames)
    is_about_containers = item.get_closest_marker("docker") or "best_runtime" in fixtures
    return "stack_parts" in fixtures and not is_about_containers


def pytest_collection_modifyitems(config, items):
    if _asked_for(config):
        config.hook.pytest_deselected(items=[i for i in items if not _depends_on_the_stack(i)])
        items[:] = filter(_depends_on_the_stack, items)


def pytest_terminal_summary(terminalreporter, config):
    for part in sorted(_missing(config)):
        terminalreporter.line(f"Ran without {part}: the cache has no folder {PARTS[part]}.")


@pytest.fixture(scope="session")
def stack_parts(pytestconfig):
    return _asked_for(pytestconfig) - _missing(pytestconfig)
