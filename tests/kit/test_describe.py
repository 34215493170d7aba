"""The kit derives a tool's definition from its Python function."""

import datetime as dt
from typing import Annotated, Literal

import pytest

from selu_kit import Call, File, reads
from selu_kit.describe import describe


def test_a_functions_types_become_its_schema():
    @reads(label="Plan")
    def plan(
        call: Call,
        days: list[dt.date],
        size: Literal["s", "m"] = "s",
        count: Annotated[int | None, "How many.", {"maximum": 3}] = None,
        attachments: list[File] | None = None,
    ):
        """Plans
        it."""

    entry = describe(plan)
    properties = entry["input_schema"]["properties"]

    assert (entry["description"], entry["bridge"]) == (
        "Plans it.",
        {"read_only": True, "label": "Plan"},
    )
    assert entry["input_schema"]["required"] == ["days"]
    assert properties.pop("attachments")["items"]["required"] == ["artifact_id"]
    assert properties == {
        "days": {"type": "array", "items": {"type": "string", "format": "date"}},
        "size": {"type": "string", "enum": ["s", "m"], "default": "s"},
        "count": {"type": "integer", "description": "How many.", "maximum": 3},
    }


def test_a_parameter_without_a_usable_type_is_named():
    def untyped(what):
        """Does."""

    def strange(what: set[int]):
        """Does."""

    for function in (untyped, strange):
        with pytest.raises(TypeError, match=f"{function.__name__}'s parameter what"):
            describe(function)
