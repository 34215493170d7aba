"""Reads part of a YAML file into a typed section, and words what is wrong with it."""

import difflib
from collections.abc import Iterator
from itertools import islice
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from selu_bridge.catalog.manifest import Section
from selu_bridge.catalog.problems import MAX_ALIKE, Location, ManifestError, Places, Problem, dotted
from selu_bridge.jsontext import preview

S = TypeVar("S", bound=Section)


def read_section(model: type[S], data: Any, source: Places, at: Location) -> S:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise ManifestError(
            *(source.error((*at, *fault["loc"]), _explain(fault, at)) for fault in error.errors())
        ) from error


def _explain(fault: ErrorDetails, at: Location) -> str:
    name = dotted((*at, *fault["loc"])) or "The file"
    if fault["type"] == "missing":
        key = str(fault["loc"][-1])
        typos = difflib.get_close_matches(key, fault["input"], n=1, cutoff=0.75)
        return f"{name} is missing. " + (f"Rename {typos[0]} to {key}." if typos else "Add it.")
    if fault["type"] in ("model_type", "dict_type"):
        wanted = "It should be a mapping of keys to values"
    else:
        wanted = fault["msg"].replace("Input should", "It should")
    return f"{name} is {'empty' if fault['input'] is None else preview(fault['input'])}. {wanted}."


def unknown_keys(section: Section, source: Places, at: Location) -> Iterator[Problem]:
    return islice(_unknown_keys(section, source, at), MAX_ALIKE)


def _unknown_keys(section: Section, source: Places, at: Location) -> Iterator[Problem]:
    keys = {field.alias or name: name for name, field in type(section).model_fields.items()}
    for key in section.model_extra or {}:
        # The usual home of anchors that are only there to be reused.
        if not key.startswith("x-"):
            similar = difflib.get_close_matches(key, keys, n=1)
            advice = f"Did you mean {similar[0]}?" if similar else f"Known: {', '.join(keys)}."
            yield source.warning((*at, key), f"{dotted((*at, key))} is ignored. {advice}")
    for key, name in keys.items():
        value = getattr(section, name)
        if isinstance(value, Section):
            yield from _unknown_keys(value, source, (*at, key))
        elif isinstance(value, list):
            for index, item in enumerate(value):
                if isinstance(item, Section):
                    yield from _unknown_keys(item, source, (*at, key, index))
