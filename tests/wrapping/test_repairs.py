"""What is changed when a package does not install or start."""

import pytest

from selu_bridge.wrapping.repairs import other_arguments, repair
from selu_bridge.wrapping.sources import read_pasted


@pytest.mark.parametrize(
    ("output", "system_packages", "packages"),
    [
        ("ImportError: Bad git executable.", ["git"], ["a"]),
        (
            "error: command 'x86_64-linux-gnu-gcc' failed: No such file or directory",
            ["build-essential", "python3-dev"],
            ["a"],
        ),
        ("Traceback\nAttributeError: no attribute 'list_tools'", [], ["a==1.0", "mcp<2"]),
        ("ValueError: ALLOWED_DIR is required", [], ["a"]),
    ],
)
def test_a_known_cause_is_mended(output, system_packages, packages):
    server = read_pasted("uvx://a", None)
    repair(server, output, {"mcp": "2.4.1"}, "1.0")

    assert server.system_packages == system_packages
    assert [server.package, *server.more_packages] == packages


def test_each_repair_is_tried_once():
    server = read_pasted("uvx://a", None)
    tries = [
        repair(server, "ImportError: Bad git executable", {"mcp": "2.0"}, "1") for _ in range(3)
    ]

    assert list(map(bool, tries)) == [True, True, False]


@pytest.mark.parametrize(
    ("output", "arguments"),
    [
        ("usage: a [-h] {stdio,streamable-http} ...", ["stdio"]),
        ("usage: a --transport {sse,stdio}", ["--transport", "stdio"]),
        ("Running on stdio\nKeyError: 'TOKEN'", None),
    ],
)
def test_a_server_that_must_be_told_to_use_stdio_is_told(output, arguments):
    assert other_arguments(read_pasted("uvx://a", None), output) == arguments
