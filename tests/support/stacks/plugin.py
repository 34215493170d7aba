"""The pytest plugin for `--stack`, which runs the WordPress tests on other parts than the demo's."""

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
    parser.addoption("--stack", default="", help=f"comma-separated, of: {', '.join(PARTS)}")


def _asked_for(config):
    return set(filter(None, config.getoption("--stack").split(",")))


def _missing(config):
    return {part for part in _asked_for(config) if PARTS[part] and not is_placed(PARTS[part])}


def pytest_configure(config):
    if unknown := _asked_for(config) - set(PARTS):
        raise pytest.UsageError(f"--stack takes {', '.join(PARTS)}, not {', '.join(unknown)}.")
    if {"newest-php", "redis"} <= _asked_for(config):
        raise pytest.UsageError("Debian has no Redis extension for its newest PHP.")


def pytest_terminal_summary(terminalreporter, config):
    for part in sorted(_missing(config)):
        terminalreporter.line(f"Ran without {part}: the cache has no folder {PARTS[part]}.")


@pytest.fixture(scope="session")
def stack_parts(pytestconfig):
    return _asked_for(pytestconfig) - _missing(pytestconfig)
