"""Older drafts' spellings, long rules and costly schemas in a manifest."""

import json
import os

import pytest

from selu_bridge.catalog import pins
from selu_bridge.core.limits import Limits
from selu_bridge.manifests.discovered_tools import with_discovered_tools
from selu_bridge.manifests.loader import load_catalog
from selu_bridge.schemas import size_budget
from support.checks import complaints, workers_of
from support.inputs.schemas import DRAFTS

PAIR = [{"type": "integer"}, {"type": "string"}]
HUGE = {"not": {"enum": [f"value {n}" for n in range(2000)]}}


def entry(schema, name="a", **more):
    return {"name": name, "description": "Does it.", "input_schema": schema, **more}


@pytest.fixture
def load(tmp_path):
    def load(*entries, limits=None, **more):
        manifest = {"id": "x", "image": "y", "tools": entries, **more}
        (tmp_path / "manifest.yaml").write_text(json.dumps(manifest, indent=1))
        catalog = load_catalog([tmp_path], limits or Limits())
        return catalog.capabilities["x"], catalog.problems

    return load


@pytest.mark.parametrize(
    ("rule", "good", "bad"),
    [
        ({"items": PAIR}, [1, "a", None], ["a"]),
        ({"items": PAIR, "additionalItems": False}, [1, "a"], [1, "a", 2]),
        ({"items": PAIR, "additionalItems": {"type": "null"}}, [1, "a", None], [1, "a", 2]),
        ({"items": [PAIR[0], {"$ref": "#/properties/a/items/0"}]}, [1, 2], [1, "a"]),
        ({"properties": {"items": {"items": PAIR}}}, {"items": [1]}, {"items": ["a"]}),
        ({"$ref": "#/definitions/pair", "maxItems": 2}, [1, "a"], [1, "a", 2]),
        ({"dependencies": {"b": ["c"]}}, {"b": 1, "c": 1}, {"b": 1}),
        ({"dependencies": {"b": {"required": ["c"]}}}, {"b": 1, "c": 1}, {"b": 1}),
        ({"minimum": 0, "exclusiveMinimum": True}, 1, 0),
        ({"maximum": 5, "exclusiveMaximum": False}, 5, 6),
        ({"$id": "#/properties/a", "type": "integer"}, 1, "a"),
        ({"$id": "#size", "type": "integer"}, 1, "a"),
    ],
)
def test_an_older_spelling_is_admitted_and_enforced(load, rule, good, bad):
    schema = {"properties": {"a": rule}, "definitions": {"pair": {"items": PAIR}}}
    capability, problems = load(entry(schema, bridge={"output_schema": schema}))
    tool = capability.tools["a"]

    assert problems == []
    assert complaints(tool, {"a": good}) == []
    assert complaints(tool, {"a": bad})[0].startswith("a")
    assert pins.of_tool(tool)["input_schema"] == schema


@pytest.mark.parametrize(
    ("schema", "remedy"),
    [
        ({"items": PAIR, "prefixItems": PAIR}, "under prefixItems only"),
        ({"exclusiveMinimum": True}, "as in exclusiveMinimum: 5"),
        ({"$schema": DRAFTS[4], "maximum": 9, "exclusiveMaximum": 5}, "beside maximum"),
    ],
)
def test_an_ambiguous_spelling_is_refused_with_a_remedy(load, schema, remedy):
    capability, [problem] = load(entry(schema))

    assert not capability.tools
    assert remedy in problem.message


def test_every_described_choice_is_published(load):
    texts = [f"Choice {n}: {'with a long explanation, ' * 10}and its end." for n in range(3)]
    choices = [{"description": text, "required": [f"p{n}"]} for n, text in enumerate(texts)]
    rule = {"type": "object", "oneOf": choices}
    capability, problems = load(entry({"properties": {"a": rule}, **rule}))
    tool = capability.tools["a"]

    assert problems == []
    for published in (tool.description, tool.input_schema["properties"]["a"]["description"]):
        assert json.dumps(choices) in published


def test_a_definitions_description_examples_and_long_lists_are_published(load):
    numbers = list(range(500))
    rule = {"$ref": "#/$defs/n", "description": "Own.", "examples": [1], "deprecated": True}
    defined = {"description": "Shared.", "enum": numbers}
    capability, problems = load(entry({"properties": {"a": rule}, "$defs": {"n": defined}}))

    assert problems == []
    assert capability.tools["a"].input_schema["properties"]["a"]["description"] == (
        f'Own.\nShared. Deprecated. Examples: [1]. Must also satisfy: {{"enum": {numbers}}}'
    )


def test_what_is_cut_is_a_warning_in_each_kind_of_schema(load):
    schema = {"properties": {"a": HUGE}}
    tool = entry(schema, bridge={"output_schema": schema})
    capability, problems = load(tool, bridge={"settings": schema})
    lines = capability.file.read_text().splitlines()

    assert capability.tools["a"].input_schema["properties"]["a"]["description"].endswith("…}")
    assert len({problem.line for problem in problems}) == 3
    for problem in problems:
        assert (problem.severity, lines[problem.line - 1].strip()) == ("warning", '"a": {')
        assert "cut there after 10,000 characters" in problem.message


def test_long_rules_never_hold_a_tool_back(load):
    schema = {"properties": {name: {"$ref": "#/$defs/huge"} for name in "abcdefghij"}}
    limits = Limits(max_manifest_bytes=60_000)
    capability, problems = load(entry(schema | {"$defs": {"huge": HUGE}}), limits=limits)

    assert list(capability.tools) == ["a"]
    assert ["after 400 " in problem.message for problem in problems] == [False] * 6 + [True] * 4


def test_a_reference_that_is_not_written_out_is_a_warning(load):
    schema = {"properties": {"a": {"$ref": "#n"}}, "$defs": {"n": {"$id": "#n", "minimum": 1}}}
    capability, [problem] = load(entry(schema))

    assert "see nothing of its target" in problem.message
    assert complaints(capability.tools["a"], {"a": 0}) == [
        "a: got 0; allowed is a value, at least 1."
    ]


def test_discovered_schemas_get_a_deadline_each_and_together(load):
    slow = lambda n: {"patternProperties": {rf"\p{{L}}{{200}}{n}-{i}": {} for i in range(999)}}
    answer = [entry(slow(n), f"slow{n}") for n in range(6)] + [entry({}, "tidy")]
    dynamic, _ = load(tool_source="dynamic")
    found, problems = with_discovered_tools(dynamic, answer, Limits(check_seconds=0.0625))

    assert list(found.tools) == ["tidy"]
    assert ["takes over 0.0625 s" in problem.message for problem in problems] == [True] * 5 + [
        False
    ]
    assert "schemas take too long to compile" in problems[-1].message
    assert workers_of(os.getpid()) == []


def test_writing_schemas_out_ends_when_its_time_is_up(load, monkeypatch):
    dynamic, _ = load(tool_source="dynamic")
    monkeypatch.setattr(size_budget, "MAX_SECONDS", 0)
    found, [problem] = with_discovered_tools(dynamic, [entry({})], Limits())

    assert not found.tools
    assert "too large together" in problem.message
