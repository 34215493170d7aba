"""Rewriting a JSON Schema into the subset that WordPress and MCP clients accept."""

from random import Random

import jsonschema_rs
import pytest

from selu_bridge.schemas.errors import SchemaError
from selu_bridge.schemas.portable import ANYTHING, PortableSchema
from selu_bridge.schemas.validation import Validator
from support.inputs.schemas import DRAFTS, arguments, input_schema, profile_faults


def portable(**properties):
    return PortableSchema({"properties": properties}).for_arguments()["properties"]


def test_a_root_choice_is_published_flat_and_still_enforced():
    schema = {
        "anyOf": [
            {"properties": {"id": {"type": "integer"}}, "required": ["id"]},
            {"properties": {"slug": {"type": "string"}}, "required": ["slug"]},
        ]
    }
    published = PortableSchema(schema).for_arguments()

    assert published["properties"]["id"]["anyOf"][0] == {"type": "integer"}
    assert published["properties"]["slug"]["anyOf"][0] == {"type": "string"}
    assert jsonschema_rs.is_valid(published, {"id": "unused", "slug": "x"})
    assert not {"anyOf", "required"} & published.keys()
    assert "anyOf" in published["description"]
    assert Validator(schema).complaints({}, "arguments") == [
        "arguments: got {}; allowed is a value with id, or a value with slug."
    ]


def test_every_node_gets_a_type_and_every_list_items():
    assert portable(a={}, b=True, c=False, d={"type": "array"}, e={"const": "x"}) == {
        "a": ANYTHING,
        "b": ANYTHING,
        "d": {"type": "array", "items": ANYTHING},
        "e": {"type": "string", "enum": ["x"]},
    }


def test_references_are_written_out_and_recursion_ends():
    node = {"type": "object", "properties": {"next": {"$ref": "#/$defs/node"}}}
    schema = {
        "$schema": "x",
        "$defs": {"node": node},
        "properties": {"a": {"$ref": "#/$defs/node"}},
    }
    again = ANYTHING | {"description": "Has the same form as a value that encloses it."}

    assert PortableSchema(schema).for_arguments() == {
        "type": "object",
        "properties": {"a": {"type": "object", "properties": {"next": again}}},
    }


def test_references_that_multiply_are_refused():
    pair = lambda n: {"properties": dict.fromkeys("ab", {"$ref": f"#/$defs/{n + 1}"})}  # noqa: RUF024
    schema = {"$defs": {str(n): pair(n) for n in range(30)}, "$ref": "#/$defs/0"}

    with pytest.raises(SchemaError, match="too large"):
        PortableSchema(schema).for_arguments()


def test_any_schema_fits_the_profile_and_refuses_nothing_that_the_original_allows():
    allowed = 0
    for seed in range(600):
        rng = Random(seed)
        schema = input_schema(rng)
        original = Validator(schema)
        published = PortableSchema(schema).for_arguments()
        looser = jsonschema_rs.Draft202012Validator(published, validate_formats=True)

        assert profile_faults(published) == [], seed
        for value in (arguments(rng) for _ in range(40)):
            if not original.complaints(value, "arguments"):
                allowed += 1
                assert looser.is_valid(value), (seed, value)
    assert allowed > 8000


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ({"type": "number", "multipleOf": 0.01}, '"multipleOf": 0.01'),
        ({"type": "integer", "maximum": 2**64}, f'"maximum": {2**64}'),
        ({"enum": [1, 2]}, '"enum": [1, 2]'),
        ({"enum": ["", "a"]}, '"enum": ["", "a"]'),
        ({"type": "string", "format": "uri"}, '"format": "uri"'),
        ({"type": "string", "pattern": r"\u00e9"}, r'"pattern": "\\u00e9"'),
        ({"allOf": [{"pattern": "a"}, {"pattern": "b"}]}, '"pattern": "b"'),
        ({"type": "array", "items": {}, "uniqueItems": True}, '"uniqueItems": true'),
        ({"type": "array", "prefixItems": [{}], "items": False}, '"items": false'),
        ({"patternProperties": {"a": {}}, "additionalProperties": False}, '"additionalProperties": false'),
        ({"properties": {"old": False}}, '"properties": {"old": false}'),
        ({"not": {"$ref": "#/properties/other"}}, '"not": {"const": 3}'),
        ({"oneOf": [{"type": "integer"}, {"type": "number"}]}, "exactly one"),
        ({"type": "array", "items": {}, "default": ["a"]}, 'Default: ["a"]'),
    ],
)  # fmt: skip
def test_what_is_dropped_is_said(rule, said):
    assert said in portable(field=rule, other={"const": 3})["field"]["description"]


@pytest.mark.parametrize(
    "pattern",
    [r"^([01]\d|2[0-3]):[0-5]\d$", r"^[\w.-]+@[^@ ]+$", r"^#[0-9a-f]{6}$", r"^(?:a/\.)+?$"],
)
def test_everyday_patterns_are_published(pattern):
    rule = {"type": "string", "pattern": pattern}

    assert portable(field=rule) == {"field": rule}


def test_all_of_gives_the_tightest_rules_and_only_the_fields_that_all_allow():
    closed = {"properties": {"a": {"type": "number", "maximum": 9}}, "additionalProperties": False}
    more = {"properties": {"a": {"type": "integer", "maximum": 5}, "b": {}}, "required": ["a"]}

    assert PortableSchema({"allOf": [closed, more]}).for_arguments() == {
        "type": "object",
        "properties": {"a": {"type": "integer", "maximum": 5}},
        "required": ["a"],
        "additionalProperties": False,
    }


def test_draft_4_bounds_are_worded_as_bounds():
    rule = {"type": "number", "minimum": 0, "exclusiveMinimum": True}
    schema = {"$schema": DRAFTS[4], "properties": {"n": rule}}
    published = PortableSchema(schema).for_arguments()["properties"]["n"]

    assert published["description"] == 'Must also satisfy: {"exclusiveMinimum": 0}'
    assert Validator(schema).complaints({"n": 0}, "arguments") == [
        "n: got 0; allowed is a number, more than 0."
    ]


def test_a_reference_inside_an_embedded_schema_stays_inside_it():
    inner = {"$id": "urn:inner", "$defs": {"x": {"type": "integer"}}, "$ref": "#/$defs/x"}
    schema = {"$defs": {"x": {"type": "string"}}, "properties": {"a": inner}}

    assert PortableSchema(schema).for_arguments()["properties"] == {"a": {"type": "integer"}}
