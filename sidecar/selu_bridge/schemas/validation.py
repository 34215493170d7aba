"""Validates values against a full JSON Schema, with messages that a model can act on.

Nothing here limits time or memory, so the sidecar runs it only in a worker process.
"""

import json
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import jsonschema_rs

from selu_bridge.core.jsontext import JsonObject, preview
from selu_bridge.schemas.compiler import compile_schema
from selu_bridge.schemas.errors import Location, dotted, value_at
from selu_bridge.schemas.faults import Fault, FaultFinder
from selu_bridge.schemas.quoted_values import is_whole

MAX_REPORTED = 8
_NUMERIC = {"integer", "number"}


class Verdict(NamedTuple):
    """A sentence for each fault, and the value with its numbers converted if that changed it."""

    complaints: list[str]
    converted: Any = None


class Validator:
    """A compiled schema. Creating it raises SchemaError if the schema is invalid."""

    def __init__(self, schema: JsonObject) -> None:
        self._schema = schema
        self._compiled = compile_schema(schema)

    def complaints(self, value: object, whole: str) -> list[str]:
        """Returns a sentence for each fault, or none if valid. `whole` names the root value."""
        return [*self.verdicts(value, whole)][-1].complaints

    def verdicts(self, value: Any, whole: str, converts: bool = False) -> Iterator[Verdict]:
        """Yields ever better verdicts, so that the last one can be used if time runs out.

        With `converts`, "2" and 2.0 become 2 where the schema asks for an integer, and so on.
        """
        if self._compiled.is_valid(value):
            yield Verdict([])
        else:
            said = "which does not fit the schema. It is too much work to say where"
            yield Verdict([f"{whole}: got {preview(value)}, {said}; try a smaller part of it."])
            yield Verdict(_sentences(self._first_fault(value), whole))
            yield Verdict(_sentences(self._faults(value), whole))
        converted = value
        # One conversion can select a union's branch, which then asks for more.
        while converts and (
            changes := _meant(self._faults(converted)) or self._integers(converted)
        ):
            converted = _with(converted, changes)
        if converted is not value:
            yield Verdict(_sentences(self._faults(converted), whole), converted)

    @cached_property
    def _finder(self) -> FaultFinder:
        return FaultFinder(self._schema)

    def _faults(self, value: object) -> Iterator[Fault]:
        if not self._compiled.is_valid(value):
            yield from self._finder.faults(self._compiled.iter_errors(value))

    def _first_fault(self, value: object) -> Iterator[Fault]:
        try:
            self._compiled.validate(value)
        except jsonschema_rs.ValidationError as first:
            yield from self._finder.faults([first])

    def _integers(self, value: object) -> dict[Location, Any]:
        """Finds each 2.0 that stands for an integer, by trying 2.5 in its place."""
        floats = dict(_whole_floats(value, ()))
        halves = {at: number + 0.5 for at, number in floats.items()}
        return {
            fault.at: int(floats[fault.at])
            for fault in (self._faults(_with(value, halves)) if floats else ())
            if fault.at in floats and fault.types and fault.types & _NUMERIC == {"integer"}
        }


def _meant(faults: Iterable[Fault]) -> dict[Location, Any]:
    return {fault.at: meant for fault in faults if fault.at and (meant := fault.meant) is not None}


def _whole_floats(value: Any, at: Location) -> Iterator[tuple[Location, float]]:
    for key, member in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(member, dict | list):
            yield from _whole_floats(member, (*at, key))
        elif is_whole(member):
            yield (*at, key), member


def _with(value: object, changes: dict[Location, Any]) -> Any:
    changed = json.loads(json.dumps(value))
    for at, new in changes.items():
        value_at(changed, at[:-1])[at[-1]] = new
    return changed


def _sentences(faults: Iterable[Fault], whole: str) -> list[str]:
    sentences: dict[str, None] = {}
    for fault in faults:
        sentences[f"{dotted(fault.at) or whole}: {fault.sentence()}"] = None
        if len(sentences) == MAX_REPORTED:
            break
    return list(sentences)
