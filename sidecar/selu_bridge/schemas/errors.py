"""Errors in a schema, and the path to a value inside a document."""

from typing import Any

from selu_bridge.core.errors import BridgeError

Location = tuple[str | int, ...]


class SchemaError(BridgeError):
    """An unusable JSON Schema. `location` is the path to the fault inside it."""

    def __init__(self, message: str, location: Location = ()) -> None:
        super().__init__(message)
        self.location = location


def value_at(document: Any, location: Location) -> Any:
    try:
        for step in location:
            document = document[int(step) if isinstance(document, list) else str(step)]
    except (LookupError, TypeError, ValueError):
        return None
    return document


def dotted(location: Location) -> str:
    """Writes a location as text, such as tools[0].name."""
    return "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in location).removeprefix(".")
