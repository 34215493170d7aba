"""Hooks and quoted settings in a manifest."""

import pytest

from selu_bridge.catalog import pins
from selu_bridge.core.limits import Limits
from selu_bridge.manifests.loader import load_catalog
from support.capabilities import load, write_probe


def tool(name, description="Does a thing.", **bridge):
    schema = {"type": "object", "properties": {}}
    return {"name": name, "description": description, "input_schema": schema, "bridge": bridge}


def read(folder, *tools, **bridge):
    catalog = load_catalog([write_probe(folder, "probe", tools=tools, bridge=bridge)], Limits())
    return catalog.capabilities["probe"], [problem.message for problem in catalog.problems]


def test_a_hook_is_no_tool_even_if_it_is_listed(tmp_path):
    tools = [tool("book", prepare="check"), tool("check", read_only=True), tool("forget")]
    capability, problems = read(tmp_path, *tools, hooks={"erase_user": "forget"})

    assert (list(capability.tools), problems) == (["book"], [])


@pytest.mark.parametrize("name", ["book", "delete", "forget"])
def test_what_writes_cannot_prepare_a_call(tmp_path, name):
    tools = [tool("book", prepare=name), tool("delete", destructive=True)]
    capability, [problem] = read(tmp_path, *tools, hooks={"erase_user": "forget"})

    assert list(capability.tools) == ["delete"]
    assert problem.startswith(f"{name} would run before anyone has approved.")


@pytest.mark.parametrize(
    "key", [{"notify": True}, {"locale": True}, {"hooks": {"erase_user": "x"}}]
)
def test_a_new_key_is_pinned_only_if_it_is_there(tmp_path, key):
    plain = pins.of_capability(load(write_probe(tmp_path, "probe")), None)

    assert plain.keys().isdisjoint(key)
    assert "notify" not in plain["requests"]
    assert pins.of_capability(load(write_probe(tmp_path, "probe", bridge=key)), None) != plain


def test_a_description_quotes_settings_as_one_line_of_bounded_length(tmp_path):
    settings = {
        "properties": {"name": {"type": "string"}, "on": {"type": "boolean", "default": True}}
    }
    text = "For {{settings.name}}, {{settings.on}}, {{settings.typo}}."
    capability, [warning] = read(tmp_path, tool("book", text), settings=settings)
    described = lambda **config: capability.to_json("en", config)["tools"][0]["description"]

    assert "no setting typo" in warning
    assert described() == "For none, true, {{settings.typo}}."
    assert described(name="a\n\n{{settings.on}}").startswith("For a {{settings.on}}, true")
    assert len(described(name="x" * 9000)) < 1600
