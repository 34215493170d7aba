"""Validating arguments against a tool's schema."""

import pytest

from selu_bridge.schemas.validation import Validator


@pytest.mark.parametrize(
    ("rule", "value", "complaint"),
    [
        ({"type": "string", "format": "date"}, "morgen", 'got "morgen"; allowed is a real date as YYYY-MM-DD.'),
        ({"type": "string", "format": "date"}, "2027-02-31", 'got "2027-02-31"; allowed is a real date as YYYY-MM-DD.'),
        ({"enum": ["a", "b"]}, "c", 'got "c"; allowed is one of ["a", "b"].'),
        ({"type": "integer", "maximum": 5}, 6, "got 6; allowed is an integer, at most 5."),
        ({"type": "integer"}, "5", 'got "5"; allowed is an integer.'),
        ({"pattern": "^a$", "description": "An a."}, "b", 'got "b"; allowed is a value, matching ^a$ (An a).'),
        ({"$ref": "#/$defs/small"}, 9, "got 9; allowed is a value, at most 1."),
        ({"anyOf": [{"type": "string"}, {"type": "null"}]}, 1, "got 1; allowed is a string, or null."),
        ({"uniqueItems": True}, [1, 1], 'got [1, 1], which breaks the rule {"uniqueItems": true}.'),
        ({"maxLength": 3}, "x" * 500, f'got "{"x" * 79}…; allowed is a value, a length of at most 3.'),
    ],
)  # fmt: skip
def test_a_complaint_names_the_field_what_came_and_what_is_allowed(rule, value, complaint):
    validator = Validator({"properties": {"field": rule}, "$defs": {"small": {"maximum": 1}}})

    assert validator.complaints({"field": value}, "arguments") == [f"field: {complaint}"]


def test_missing_unknown_and_nested_fields_are_all_named():
    item = {"properties": {"size": {"enum": ["S", "L"]}}, "required": ["size"]}
    schema = {"properties": {"items": {"items": item}}, "additionalProperties": False}

    assert sorted(Validator(schema).complaints({"items": [{}], "itme": 1}, "arguments")) == [
        'items[0].size: missing; required is one of ["S", "L"].',
        "itme: no such field; the fields are items.",
    ]


@pytest.mark.parametrize("name", ["type", "required", "anyOf", "properties"])
def test_a_forbidden_field_may_have_the_name_of_a_keyword(name):
    assert Validator({"properties": {name: False}}).complaints({name: 1}, "arguments") == [
        f"{name}: got 1, which is not allowed; leave it out."
    ]


@pytest.mark.parametrize(
    ("name", "good"), [("uuid", "123e4567-e89b-12d3-a456-426614174000"), ("duration", "P3D")]
)
def test_a_format_of_a_later_draft_holds_in_draft_7(name, good):
    validator = Validator({"$schema": "http://json-schema.org/draft-07/schema#", "format": name})

    assert [len(validator.complaints(text, "a")) for text in (good, "x")] == [0, 1]
