"""Validates values against a full JSON Schema, with messages that a model can act on."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any

import jsonschema_rs

from selu_bridge.core.jsontext import JsonObject, preview
from selu_bridge.schemas import validation_cost
from selu_bridge.schemas.errors import Location, SchemaError, dotted, value_at
from selu_bridge.schemas.pattern_cost import steps_per_character
from selu_bridge.schemas.size_budget import SizeBudget
from selu_bridge.schemas.subschemas import MAPS
from selu_bridge.schemas.unique_items import UniqueItems

MAX_REPORTED = 8

_TYPES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "an integer",
    "null": "null",
    "number": "a number",
    "object": "an object",
    "string": "a string",
}
_FORMATS = {
    "date": "a real date as YYYY-MM-DD",
    "date-time": "a date and time as YYYY-MM-DDTHH:MM:SS with Z or an offset",
    "time": "a time as HH:MM:SS with Z or an offset",
    "email": "an email address",
    "uri": "an absolute URI",
    "uuid": "a UUID",
}
_BOUNDS = {
    "minimum": "at least {}",
    "maximum": "at most {}",
    "exclusiveMinimum": "more than {}",
    "exclusiveMaximum": "less than {}",
    "multipleOf": "a multiple of {}",
    "minLength": "a length of at least {}",
    "maxLength": "a length of at most {}",
    "pattern": "matching {}",
    "minItems": "at least {} items",
    "maxItems": "at most {} items",
    "minProperties": "at least {} fields",
    "maxProperties": "at most {} fields",
}
# A pattern with no more steps per character is fast enough for any text within the limits.
_SLOW_STEPS = 50
_EXPLAINED = {"type", "enum", "const", "format", *_BOUNDS}
# Formats newer than draft 7. zod writes them into schemas that declare draft 7.
_LATER_FORMATS = {
    name: jsonschema_rs.Draft202012Validator({"format": name}, validate_formats=True).is_valid
    for name in ("uuid", "duration")
}


class _IgnoredKeyword:
    def __init__(self, _schema: JsonObject, _value: Any, _path: object) -> None:
        pass

    def validate(self, instance: Any) -> None:
        pass


def _compile(schema: JsonObject, ignored: tuple[str, ...] = ()) -> jsonschema_rs.Validator:
    # A manifest is not trusted: no fetching, and patterns that run in linear time.
    return jsonschema_rs.validator_for(
        schema,
        validate_formats=True,
        formats=_LATER_FORMATS,
        offline=True,
        pattern_options=jsonschema_rs.RegexOptions(),
        keywords={"uniqueItems": UniqueItems, **dict.fromkeys(ignored, _IgnoredKeyword)},
    )


class Validator:
    """A compiled schema. Creating it raises SchemaError if the schema is invalid or too large."""

    def __init__(self, schema: JsonObject, budget: SizeBudget | None = None) -> None:
        found = (budget or SizeBudget()).spend_on_patterns(schema)
        self._schema = schema
        self._slowest = max(found, key=steps_per_character, default="")
        self._steps = steps_per_character(self._slowest)
        try:
            self._compiled = _compile(schema)
        except jsonschema_rs.ValidationError as error:
            raise SchemaError(_schema_fault(error), tuple(error.instance_path)) from error
        except (jsonschema_rs.ReferencingError, ValueError) as error:
            raise SchemaError(f"{error}. A $ref must point inside the schema.") from error

    def complaints(self, value: object, whole: str) -> list[str]:
        """Returns a sentence for each fault, or none if valid. `whole` names the root value."""
        if self._steps > _SLOW_STEPS and not self._can_match(value):
            pattern = preview(self._slowest)
            return [f"{whole}: too much text to check against the pattern {pattern}; send less."]
        if self._compiled.is_valid(value):
            return []
        sentences = (
            f"{dotted(location) or whole}: {sentence}"
            for error in self._faults(value)
            for location, sentence in self._explain(error)
        )
        return list(dict.fromkeys(islice(sentences, MAX_REPORTED))) or [
            f"{whole}: got {preview(value)}, which does not fit the schema. It is too much work to "
            "say where; try a smaller part of it."
        ]

    def _can_match(self, value: object) -> bool:
        is_short = len(repr(value)) * self._steps <= validation_cost.MAX_PATTERN_STEPS
        return is_short or validation_cost.can_match_patterns(
            self._schema, self._pattern_ancestors, value
        )

    @cached_property
    def _pattern_ancestors(self) -> set[int]:
        return validation_cost.pattern_ancestors(self._schema)

    def _faults(self, value: object) -> Iterator[jsonschema_rs.ValidationError]:
        if validation_cost.can_list_faults(self._schema, value):
            yield from self._compiled.iter_errors(value)
            return
        try:
            self._simplified.validate(value)
        except jsonschema_rs.ValidationError as first:
            yield first

    @cached_property
    def _simplified(self) -> jsonschema_rs.Validator:
        return _compile(self._schema, validation_cost.costly_keywords(self._schema))

    def _explain(self, error: jsonschema_rs.ValidationError) -> Iterator[tuple[Location, str]]:
        at = tuple(error.instance_path)
        found = value_at(self._schema, tuple(error.schema_path[:-1]))
        rule = found if isinstance(found, dict) else {}
        keyword = str(error.schema_path[-1]) if error.schema_path else ""
        properties = rule.get("properties", {})
        if _ends_in_a_name(tuple(error.schema_path)):
            yield at, f"got {preview(error.instance)}, which is not allowed; leave it out."
        elif keyword == "required":
            name = error.kind.as_dict()["property"]
            yield (*at, name), f"missing; required is {_describe(properties.get(name))}."
        elif keyword in ("additionalProperties", "unevaluatedProperties"):
            known = f"the fields are {', '.join(properties)}" if properties else "leave it out"
            for name in error.kind.as_dict().get("unexpected", []):
                yield (*at, name), f"no such field; {known}."
            if "unexpected" not in error.kind.as_dict():
                yield at, "got fields, but none are allowed."
        elif keyword in _EXPLAINED and keyword in rule:
            yield at, f"got {preview(error.instance)}; allowed is {_describe(rule)}."
        elif keyword in ("anyOf", "oneOf") and keyword in rule:
            choices = ", or ".join(map(_describe, rule[keyword]))
            how = "exactly one of: " if keyword == "oneOf" else ""
            yield at, f"got {preview(error.instance)}; allowed is {how}{choices}."
        else:
            broken = preview({keyword: rule[keyword]} if keyword in rule else False, 200)
            yield at, f"got {preview(error.instance)}, which breaks the rule {broken}."


def _ends_in_a_name(path: Location) -> bool:
    """Whether the path ends in a property's name, not a keyword: its schema is then `false`."""
    is_name = False
    for step in path[:-1]:
        is_name = not is_name and step in MAPS
    return is_name


def _describe(rule: object) -> str:
    if not isinstance(rule, dict):
        return "a value"
    if "const" in rule:
        return preview(rule["const"])
    if "enum" in rule:
        return f"one of {preview(rule['enum'], 400)}"
    types = rule.get("type", [])
    kinds = [_TYPES[name] for name in ([types] if isinstance(types, str) else types)]
    if "format" in rule:
        named = _FORMATS.get(rule["format"], f"text in the format {rule['format']}")
        kinds = [named if kind == "a string" else kind for kind in kinds] or [named]
    parts = [" or ".join(kinds) or "a value"]
    # Draft 4 makes a bound exclusive with a flag beside it.
    bounds = {key: value for key, value in rule.items() if not isinstance(value, bool)}
    for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if rule.get(flag) is True and bound in bounds:
            bounds[flag] = bounds.pop(bound)
    parts += [text.format(bounds[key]) for key, text in _BOUNDS.items() if key in bounds]
    if rule.get("required"):
        parts[0] += f" with {' and '.join(rule['required'])}"
    # A pattern is hard to read, and the author's description usually explains it.
    hint = rule.get("description", "").strip().rstrip(".") if "pattern" in rule else ""
    return ", ".join(parts) + (f" ({hint})" if hint else "")


def _schema_fault(error: jsonschema_rs.ValidationError) -> str:
    keyword = error.instance_path[-1] if error.instance_path else None
    if keyword == "type":
        advice = (
            " For a date, use type: string and a format." if "date" in str(error.instance) else ""
        )
        return f"{preview(error.instance)} is no type. Use one of {', '.join(_TYPES)}.{advice}"
    if keyword == "pattern" or "regex" in error.message:
        return (
            f"{preview(error.instance)} is not a usable pattern. Write a regular expression "
            "without look-around or back-references, which can take unbounded time."
        )
    if keyword == "required" and isinstance(error.instance, bool):
        return "required must be a list of names, beside properties."
    return f"{error.message}. Correct the schema."
