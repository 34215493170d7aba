"""The docs' links work, and the reference lists every command, limit and error code."""

import re

import pytest
import typer.main

from selu_bridge.cli.main import app
from selu_bridge.core.environment import VERSION
from selu_bridge.core.errors import HTTP_STATUS
from selu_bridge.core.limits import Limits
from support import ROOT

PLUGIN_FILES = ("selu-bridge.php", "readme.txt")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_every_test_that_is_cited_exists():
    source = "".join(file.read_text() for file in (ROOT / "tests").rglob("test_*.py"))
    cited = set(re.findall(r"`(test_\w+)`", "".join(page.read_text() for page in PAGES)))

    assert cited
    assert cited <= set(re.findall(r"def (test_\w+)", source))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_reference_has_every_limit_and_error_code():
    reference = (ROOT / "docs/sidecar.md").read_text()
    names = [*(name.upper() for name in Limits.model_fields), *HTTP_STATUS]

    assert [name for name in names if f"`{name}`" not in reference] == []


def test_the_plugin_and_the_program_have_one_version():
    stated = "".join((ROOT / "wp-plugin" / name).read_text() for name in PLUGIN_FILES)

    assert re.findall(r"(?:Version:|VERSION +=|Stable tag:) +'?([\d.]+)", stated) == [VERSION] * 3


def commands(group, words=()):
    for name, command in group.commands.items():
        yield " ".join([*words, name]), command
        if hasattr(command, "commands"):
            yield from commands(command, [*words, name])


def test_each_command_has_an_example_and_is_in_the_reference():
    reference = (ROOT / "docs/reference.md").read_text()
    for name, command in commands(typer.main.get_command(app)):
        assert f"Example: selu-bridge {name}" in command.help
        assert f"`{name}" in reference
