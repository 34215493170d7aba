"""Reads a package's text files, and never one outside it."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from selu_bridge.catalog.problems import ManifestError, Problem


def fault(file: Path, message: str, line: int = 1) -> ManifestError:
    return ManifestError(Problem("error", str(file), line, message))


def require_inside(file: Path, root: Path) -> None:
    if not Path(os.path.realpath(file)).is_relative_to(root.resolve()):
        raise fault(file, "A link leads out of the package here. Put the file itself in its place.")


def read_text(file: Path, limit: int, *, any_encoding: bool) -> str | None:
    """None if the file is over `limit` bytes."""
    try:
        # Opening a pipe would wait for ever.
        if file.exists() and not file.is_file():
            raise fault(file, "This is not a regular file.")
        with file.open("rb") as stream:
            raw = stream.read(limit + 1)
    except OSError as error:
        raise fault(file, f"Cannot read the file: {error.strerror}.") from error
    if len(raw) > limit:
        return None
    # It knows each BOM, and UTF-16 without one.
    encoding = json.detect_encoding(raw)
    try:
        return raw.decode(encoding)
    except UnicodeDecodeError as error:
        if any_encoding and encoding.startswith("utf-8"):
            return raw.decode("cp1252", errors="replace")
        line = error.object.count(b"\n", 0, error.start) + 1
        raise fault(file, "This is not UTF-8. Save the file as UTF-8.", line) from error


@contextmanager
def optional(problems: list[Problem]) -> Iterator[None]:
    """A file that a capability can run without is skipped with a warning."""
    try:
        yield
    except ManifestError as error:
        problems += [replace(problem, severity="warning") for problem in error.problems]
