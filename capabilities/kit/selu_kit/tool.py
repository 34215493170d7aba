"""Calls one Python function with JSON arguments, and writes its result as JSON."""

import dataclasses
import datetime
import inspect
import json
import typing
from collections.abc import Callable, Mapping
from typing import Any

from selu_kit.call import Call, ToolError
from selu_kit.files import File, Shelf


class Tool:
    def __init__(self, function: Callable[..., object], shelf: Shelf) -> None:
        self._function = function
        self._shelf = shelf
        self._signature = inspect.signature(function)
        self._hints = typing.get_type_hints(function)
        self._hints.pop("return", None)

    def run(self, arguments: dict[str, Any], call: Call) -> str:
        received: list[File] = []
        returned: list[File] = []

        def encode(value: object) -> object:
            if isinstance(value, File):
                returned.append(value)
                return self._shelf.offer(value)
            if isinstance(value, datetime.date):
                return value.isoformat()
            if dataclasses.is_dataclass(value):
                return {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
            if isinstance(value, Mapping):
                return dict(value)
            raise TypeError(f"a result cannot hold a {type(value).__name__}")

        try:
            result = self._function(**self._bind(arguments, call, received))
            return json.dumps(result, ensure_ascii=False, allow_nan=False, default=encode)
        finally:
            for path in {file.path for file in received} - {file.path for file in returned}:
                path.unlink(missing_ok=True)

    def _bind(self, arguments: dict[str, Any], call: Call, received: list[File]) -> dict[str, Any]:
        try:
            values = {
                name: self._convert(name, value, received) for name, value in arguments.items()
            }
            values |= {name: call for name, hint in self._hints.items() if hint is Call}
            self._signature.bind(**values)
        except (KeyError, TypeError, ValueError) as error:
            raise ToolError(f"The arguments do not fit the tool: {error}.") from error
        return values

    def _convert(self, name: str, value: Any, received: list[File]) -> object:
        hint = self._hints.get(name)
        accepted = (hint, *typing.get_args(hint))
        if isinstance(value, list) and list[File] in accepted:
            files = [self._shelf.take(item["capability_artifact_id"]) for item in value]
            received += files
            return files
        if isinstance(value, list) and list[datetime.date] in accepted:
            return [datetime.date.fromisoformat(item) for item in value]
        if isinstance(value, str) and datetime.date in accepted:
            return datetime.date.fromisoformat(value)
        # JSON Schema counts 3.0 as an integer.
        if isinstance(value, float) and value.is_integer() and int in accepted:
            return int(value)
        return value
