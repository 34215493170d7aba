"""Errors and warnings about a capability, each with its file and line."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from selu_bridge.core.errors import BridgeError
from selu_bridge.schemas.errors import Location

# How many faults of one kind are reported for a manifest, or for a tool.
MAX_PER_KIND = 20


@dataclass(frozen=True)
class Problem:
    """One error or warning at a line of a file."""

    severity: Literal["error", "warning"]
    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.severity}: {self.message}"


class LineIndex:
    """Maps the keys of a file to their lines. An unknown key gets its parent's line."""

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

    def with_moved(self, origins: dict[Location, Location]) -> "LineIndex":
        """Returns an index for converted data. `origins` maps each new key to its old one."""
        moved = {new: self.line(old) for new, old in origins.items()}
        return LineIndex(self.file, self._lines | moved)


class ManifestError(BridgeError):
    """Raised for whatever cannot be loaded: a capability, or one of its tools."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = problems
