"""Validates part of a YAML file against a model, and explains what is wrong with it."""

import difflib
from collections.abc import Iterator
from itertools import islice
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from selu_bridge.core.jsontext import preview
from selu_bridge.manifests.parsing.problems import MAX_PER_KIND, LineIndex, ManifestError, Problem
from selu_bridge.schemas.errors import Location, dotted


class Section(BaseModel):
    """The base of every model that is read from YAML. A key without a value counts as absent."""

    # Unknown keys are kept so that they can be reported.
    model_config = ConfigDict(
        frozen=True, extra="allow", coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _empty_is_absent(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return {key: value for key, value in data.items() if value is not None}
        return data


S = TypeVar("S", bound=Section)


def read_section(model: type[S], data: Any, source: LineIndex, at: Location) -> S:
    """Validates `data`, which lies at `at` in `source`. Raises ManifestError."""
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


def unknown_keys(section: Section, source: LineIndex, at: Location) -> Iterator[Problem]:
    """Yields a warning for each key that the section, or one inside it, does not define."""
    return islice(_unknown_keys(section, source, at), MAX_PER_KIND)


def _unknown_keys(section: Section, source: LineIndex, at: Location) -> Iterator[Problem]:
    keys = {field.alias or name: name for name, field in type(section).model_fields.items()}
    for key in section.model_extra or {}:
        # By convention, x- keys hold YAML anchors that are reused elsewhere.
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
