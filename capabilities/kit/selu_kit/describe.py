"""Makes a tool's entry in the manifest from its function: hints, docstring and marks."""

import datetime
import inspect
import types
import typing
from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar, Union, overload

from selu_kit.call import Call
from selu_kit.files import File

Function = TypeVar("Function", bound=Callable[..., object])
Schema = dict[str, Any]

_MARKS = "selu_marks"
_PLAIN: dict[object, Schema] = {
    str: {"type": "string"},
    int: {"type": "integer"},
    float: {"type": "number"},
    bool: {"type": "boolean"},
    dict: {"type": "object"},
    datetime.date: {"type": "string", "format": "date"},
    File: {
        "type": "object",
        "properties": {"artifact_id": {"type": "string", "description": "The id of an upload."}},
        "required": ["artifact_id"],
    },
}


class Mark:
    """A decorator, bare or with any of a tool's `bridge` keys."""

    def __init__(self, **keys: object) -> None:
        self._keys = keys

    @overload
    def __call__(self, function: Function, /) -> Function: ...
    @overload
    def __call__(self, /, **keys: object) -> "Mark": ...
    def __call__(self, function: object = None, /, **keys: object) -> object:
        if function is None:
            return Mark(**self._keys | keys)
        setattr(function, _MARKS, self._keys)
        return function


reads = Mark(read_only=True)
writes = Mark()


def hook(function: Function) -> Function:
    """Marks a function that the manifest names as a hook. It gets no entry among the tools."""
    setattr(function, _MARKS, None)
    return function


def is_hook(function: Callable[..., object]) -> bool:
    return getattr(function, _MARKS, {}) is None


def describe(function: Callable[..., object]) -> Schema:
    """Raises TypeError, and names what is missing."""
    name, text = function.__name__, inspect.getdoc(function)
    if not text:
        raise TypeError(f"{name} needs a docstring. An agent chooses the tool by it.")
    hints = typing.get_type_hints(function, include_extras=True)
    properties, required = {}, []
    for key, parameter in inspect.signature(function).parameters.items():
        if hints.get(key) is Call:
            continue
        if key not in hints or parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            raise TypeError(f"{name}'s parameter {key} must be a plain one with a type.")
        properties[key] = _schema(hints[key], f"{name}'s parameter {key}")
        if parameter.default is parameter.empty:
            required.append(key)
        elif parameter.default is not None:
            properties[key] |= {"default": parameter.default}
    marks = getattr(function, _MARKS, {})
    shape = {"properties": properties, "required": required, "additionalProperties": False}
    return {
        "name": name,
        "description": " ".join(text.split()),
        "recommended_policy": "allow" if marks.get("read_only") else "ask",
        "input_schema": {"type": "object", **shape},
        "bridge": marks,
    }


def _schema(hint: Any, where: str) -> Schema:
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:
        schema = _schema(parts[0], where)
        for extra in parts[1:]:
            if not isinstance(extra, str | dict):
                raise TypeError(f"{where}: Annotated takes a description and a dict of keywords.")
            schema |= {"description": extra} if isinstance(extra, str) else extra
        return schema
    if origin in (Union, types.UnionType) and len(parts) == 2 and type(None) in parts:
        return _schema(next(part for part in parts if part is not type(None)), where)
    if origin is Literal and len({type(part) for part in parts}) == 1:
        return _schema(type(parts[0]), where) | {"enum": list(parts)}
    if origin is list:
        return {"type": "array", "items": _schema(parts[0], where)}
    if (origin or hint) in _PLAIN:
        return dict(_PLAIN[origin or hint])
    raise TypeError(f"{where} is {hint}. Use str, int, float, bool, date, Literal, list or dict.")
