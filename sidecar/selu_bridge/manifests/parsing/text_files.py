"""Reads a package's text files, within a size limit and never from outside the package."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from selu_bridge.manifests.parsing.problems import ManifestError, Problem


def file_error(file: Path, message: str, line: int = 1) -> ManifestError:
    return ManifestError(Problem("error", str(file), line, message))


def require_inside(file: Path, root: Path) -> None:
    """Raises ManifestError if a link makes `file` lie outside `root`."""
    if not Path(os.path.realpath(file)).is_relative_to(root.resolve()):
        raise file_error(
            file, "A link leads out of the package here. Put the file itself in its place."
        )


def read_text(file: Path, limit: int, *, any_encoding: bool) -> str | None:
    """Returns None if it is over `limit` bytes. `any_encoding` also allows Windows-1252."""
    try:
        # Opening a pipe would wait for ever.
        if file.exists() and not file.is_file():
            raise file_error(file, "This is not a regular file.")
        with file.open("rb") as stream:
            raw = stream.read(limit + 1)
    except OSError as error:
        raise file_error(file, f"Cannot read the file: {error.strerror}.") from error
    if len(raw) > limit:
        return None
    # This knows each byte order mark, and UTF-16 and UTF-32 without one. A statistical detector
    # will not do: chardet and charset-normalizer both misread some valid UTF-8 and short files.
    encoding = json.detect_encoding(raw)
    try:
        return raw.decode(encoding)
    except UnicodeDecodeError as error:
        if any_encoding and encoding.startswith("utf-8"):
            return raw.decode("cp1252", errors="replace")
        line = error.object.count(b"\n", 0, error.start) + 1
        raise file_error(file, "This is not UTF-8. Save the file as UTF-8.", line) from error


@contextmanager
def errors_as_warnings(problems: list[Problem]) -> Iterator[None]:
    """Records a ManifestError as warnings, for a file that a capability can run without."""
    try:
        yield
    except ManifestError as error:
        problems += [replace(problem, severity="warning") for problem in error.problems]
