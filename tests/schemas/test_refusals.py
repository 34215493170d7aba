"""Refusals and conversions inside unions and references, as pydantic and zod write them."""

import json
from random import Random
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, ConfigDict, Field

from selu_bridge.schemas.compiler import compile_schema
from selu_bridge.schemas.validation import Validator
from support.inputs.schemas import DRAFTS, arguments, input_schema


class Repair(BaseModel):
    model_config = ConfigDict(extra="forbid")
    kind: Literal["repair"]
    size: Literal["S", "L"] = "S"
    minutes: int = Field(le=90)


class Sale(BaseModel):
    kind: Literal["sale"]
    minutes: str = ""
    price: float


class Order(BaseModel):
    parts: list[Literal["chain", "tyre"]] | None = None
    job: Annotated[Repair | Sale, Field(discriminator="kind")] | None = None
    first: Repair | None = None
    count: int | None = Field(None, ge=1)
    name: int | str = ""
    urgent: bool = False
    price: float = 0
    level: Literal[1, 2] = 1
    span: tuple[int, bool] | None = None
    stock: dict[str, int] = {}
    more: list["Order"] = []


def closed(**properties):
    rules = {"properties": properties, "required": list(properties), "additionalProperties": False}
    return {"type": "object", **rules}


ZOD = {
    "$schema": DRAFTS[7],
    "type": "object",
    "properties": {
        "parts": {"anyOf": [{"anyOf": [{"not": {}}, {"type": "array", "items": {"type": "string", "enum": ["chain", "tyre"]}}]}, {"type": "null"}]},
        "again": {"$ref": "#/properties/parts"},
        "by": {"anyOf": [closed(id={"type": "integer"}), closed(slug={"type": "string"})]},
        "step": {"anyOf": [closed(v={"type": "number", "const": 1}, on={"type": "boolean"}), closed(v={"type": "number", "const": 2}, n={"type": "integer"})]},
        "side": {"anyOf": [{"type": "string", "const": "left"}, {"type": "string", "const": "right"}]},
        "limit": {"anyOf": [{"type": "integer"}, {"type": "string", "const": "all"}]},
        "pair": {"type": "array", "items": [{"type": "integer"}], "additionalItems": False},
        "by_day": {"type": "object", "propertyNames": {"enum": ["mon", "tue"]}},
    },
}  # fmt: skip
BY_NAME = {
    "$id": "https://shop.example/order",
    "properties": {"a": {"$ref": "#size"}, "b": {"$ref": "part"}, "c": {"oneOf": [{"type": "integer"}, {"minimum": 0}]}},
    "required": ["a"],
    "$defs": {
        "size": {"$anchor": "size", "enum": ["S", "L"]},
        "part": {"$id": "part", "properties": {"n": {"$ref": "#/$defs/size"}}, "$defs": {"size": {"type": "integer"}}},
    },
}  # fmt: skip
ORDER = Order.model_json_schema()
PARTS = 'one of ["chain", "tyre"]'


def verdict(schema, value):
    return [*Validator(schema).verdicts(value, "arguments", converts=True)][-1]


@pytest.mark.parametrize(
    ("schema", "value", "said"),
    [
        (ORDER, {"parts": ["chain", "bell"]}, f'parts[1]: got "bell"; allowed is {PARTS}.'),
        (ORDER, {"parts": "chain"}, f'parts: got "chain"; allowed is a list (each item {PARTS}), or null.'),
        (ORDER, {"more": [{"parts": ["bell"]}]}, f'more[0].parts[0]: got "bell"; allowed is {PARTS}.'),
        (ORDER, {"job": {"kind": "repair", "minutes": 99}}, "job.minutes: got 99; allowed is an integer, at most 90."),
        (ORDER, {"job": {"kind": "repair", "minutes": 9, "size": "XL"}}, 'job.size: got "XL"; allowed is one of ["S", "L"].'),
        (ORDER, {"job": {"kind": "sale"}}, "job.price: missing; required is a number."),
        (ORDER, {"job": {"kind": "loan"}}, 'job.kind: got "loan"; allowed is one of ["repair", "sale"].'),
        (ORDER, {"job": {"price": 1}}, 'job.kind: missing; required is one of ["repair", "sale"].'),
        (ORDER, {"job": 1}, 'job: got 1; allowed is an object with kind: "repair" and minutes, or an object with kind: "sale" and price, or null.'),
        (ORDER, {"first": {"kind": "repair", "minutes": 1, "x": 1}}, "first.x: no such field; the fields are kind, minutes, size."),
        (ORDER, {"count": 0}, "count: got 0; allowed is an integer, at least 1, or null."),
        (ORDER, {"count": "0"}, "count: got 0; allowed is an integer, at least 1, or null."),
        (ORDER, {"span": [1, 1]}, "span[1]: got 1; allowed is true or false."),
        (ZOD, {"again": ["chain", "bell"]}, f'again[1]: got "bell"; allowed is {PARTS}.'),
        (ZOD, {"parts": 1}, f"parts: got 1; allowed is a list (each item {PARTS}), or null."),
        (ZOD, {"by": {"id": "x"}}, 'by.id: got "x"; allowed is an integer.'),
        (ZOD, {"by": {}}, "by: got {}; allowed is an object with id, or an object with slug."),
        (ZOD, {"by": {"id": 1, "x": 1}}, 'by: got {"id": 1, "x": 1}; allowed is an object with id, or an object with slug. by.x: no such field; the fields are id.'),
        (ZOD, {"side": "up"}, 'side: got "up"; allowed is one of ["left", "right"].'),
        (ZOD, {"limit": "2"}, 'limit: got "2"; allowed is an integer, or "all".'),
        (ZOD, {"pair": [1, 2]}, "pair: got [1, 2], which is too long; allowed is at most 1 items."),
        (ZOD, {"by_day": {"wed": 1}}, 'by_day: as a field\'s name, got "wed"; allowed is one of ["mon", "tue"].'),
        (BY_NAME, {}, 'a: missing; required is one of ["S", "L"].'),
        (BY_NAME, {"a": "M"}, 'a: got "M"; allowed is one of ["S", "L"].'),
        (BY_NAME, {"a": "S", "b": {"n": "x"}}, 'b.n: got "x"; allowed is an integer.'),
        (BY_NAME, {"a": "S", "c": 1}, "c: got 1, which fits several alternatives; it must fit exactly one of: an integer, or a value, at least 0."),
    ],
)  # fmt: skip
def test_a_refusal_names_the_field_and_what_is_allowed(schema, value, said):
    assert " ".join(verdict(schema, value).complaints) == said


@pytest.mark.parametrize(
    ("schema", "sent", "received"),
    [
        (ORDER, {"count": "2", "price": "2.50", "urgent": "false"}, {"count": 2, "price": 2.5, "urgent": False}),
        (ORDER, {"count": 2.0, "price": 2.0, "name": 3.0, "level": 1.0}, {"count": 2, "price": 2.0, "name": 3, "level": 1}),
        (ORDER, {"count": "2.0", "price": "-1e-7", "level": "2"}, {"count": 2, "price": -1e-7, "level": 2}),
        (ORDER, {"count": str(2**70), "name": "2"}, {"count": 2**70, "name": "2"}),
        (ORDER, {"span": ["0", "true"], "stock": {"7": "-3"}}, {"span": [0, True], "stock": {"7": -3}}),
        (ORDER, {"more": [{"job": {"kind": "repair", "minutes": "5"}}]}, {"more": [{"job": {"kind": "repair", "minutes": 5}}]}),
        (ORDER, {"job": {"kind": "sale", "minutes": "5", "price": "5"}}, {"job": {"kind": "sale", "minutes": "5", "price": 5}}),
        (ZOD, {"by": {"id": "2"}, "pair": ["1"]}, {"by": {"id": 2}, "pair": [1]}),
        (ZOD, {"step": {"v": "2", "n": "3"}}, {"step": {"v": 2, "n": 3}}),
        (BY_NAME, {"a": "S", "b": {"n": "1"}}, {"a": "S", "b": {"n": 1}}),
        ({"$schema": DRAFTS[4], "properties": {"n": {"type": "integer"}}}, {"n": 2.0}, {"n": 2}),
    ],
)  # fmt: skip
def test_a_value_is_converted_where_no_text_is_allowed(schema, sent, received):
    complaints, converted = verdict(schema, sent)

    assert (complaints, json.dumps(converted)) == ([], json.dumps(received))


@pytest.mark.parametrize(
    ("field", "texts"),
    [
        ("count", ["007", "2.5", "+2", " 2", "2\n", "1,000", "1_000", "0x10", "٢", "-0", "", "true", "null", "1e30", "9" * 5000]),
        ("price", ["1e999", "1e-999", "NaN", "Infinity", "2,5", ".5", "2.", "0.1234567890123456789", "9007199254740993.0"]),
        ("urgent", ["1", "0", "yes", "True"]),
    ],
)  # fmt: skip
def test_text_that_could_change_its_meaning_is_refused(field, texts):
    for text in texts:
        [complaint] = verdict(ORDER, {field: text}).complaints

        assert complaint.startswith(f'{field}: got "')


def test_valid_arguments_are_left_as_they_are():
    assert verdict(ORDER, {"name": "2", "price": 2.0, "count": 1e30}) == ([], None)


def test_any_invalid_value_gets_a_complaint_or_becomes_valid():
    became_valid = 0
    for seed in range(300):
        rng = Random(seed)
        schema = input_schema(rng)
        validator, is_valid = Validator(schema), compile_schema(schema).is_valid
        for value in (arguments(rng) for _ in range(20)):
            *_, (complaints, converted) = validator.verdicts(value, "arguments", converts=True)

            assert is_valid(converted or value) == (not complaints), (seed, value)
            assert not is_valid(value) or converted in (None, value), (seed, value)
            became_valid += not complaints and not is_valid(value)
    assert became_valid
