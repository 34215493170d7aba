"""Every tool that the docs name exists in a manifest."""

import re

from selu_bridge.core.limits import Limits
from selu_bridge.manifests.loader import load_catalog
from support import ROOT

EXAMPLES = load_catalog([ROOT / "capabilities"], Limits()).capabilities.values()


def test_the_examples_page_lists_exactly_the_tools_and_parameters_that_exist():
    listed = {}
    for section in (ROOT / "docs/examples.md").read_text().split("\n## ")[1:]:
        heading = section.partition("\n")[0].lower().removeprefix("the ").replace(" ", "-")
        if rows := re.findall(r"^\| `(\w+)\((.*?)\)` \|", section, re.MULTILINE):
            listed[heading] = sorted(rows)

    assert listed == {
        example.id: sorted(
            (name, ", ".join(tool.spec.input_schema["properties"]))
            for name, tool in example.tools.items()
        )
        for example in EXAMPLES
    }


def test_no_page_names_a_tool_that_an_example_lacks():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    text = "\n".join(page.read_text() for page in pages)
    ids = "|".join(example.id for example in EXAMPLES)
    # Paths into an example's folder and routes of a capability name no tool.
    start, end = r"(?<!capabilities/)(?<![\w-])", r"(?![\w-]|\.\w|/)"
    named = set(re.findall(rf"{start}(?:{ids})(?:/|__)[\w-]+{end}", text))

    assert named
    assert named <= {
        name
        for example in EXAMPLES
        for tool in example.tools.values()
        for name in (tool.ability, tool.mcp_name, f"{example.id}/{tool.spec.name}")
    }
