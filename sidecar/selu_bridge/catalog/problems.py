"""What is wrong with a capability, and where."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from selu_bridge.errors import BridgeError

Location = tuple[str | int, ...]

# How many faults of one kind are reported for a manifest, or for a tool.
MAX_ALIKE = 20


@dataclass(frozen=True)
class Problem:
    severity: Literal["error", "warning"]
    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.severity}: {self.message}"


class Places:
    """Knows the lines of a file's keys. A key that it does not know gets its parent's line."""

    def __init__(self, file: Path, lines: dict[Location, int] | None = None) -> None:
        self.file = file
        self._lines = lines or {}

    def error(self, location: Location, message: str) -> Problem:
        return Problem("error", str(self.file), self.line(location), message)

    def warning(self, location: Location, message: str) -> Problem:
        return Problem("warning", str(self.file), self.line(location), message)

    def line(self, location: Location) -> int:
        while location and location not in self._lines:
            location = location[:-1]
        return self._lines.get(location, 1)

    def with_moved(self, origins: dict[Location, Location]) -> "Places":
        """For data rewritten from this file: each new key has the line of the key it came from."""
        moved = {new: self.line(old) for new, old in origins.items()}
        return Places(self.file, self._lines | moved)


class ManifestError(BridgeError):
    """Raised for whatever cannot be loaded: a capability, or one of its tools."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = problems


class SchemaError(BridgeError):
    """A JSON Schema that we cannot use, with the place inside it."""

    def __init__(self, message: str, location: Location = ()) -> None:
        super().__init__(message)
        self.location = location


def dotted(location: Location) -> str:
    return "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in location).removeprefix(".")
