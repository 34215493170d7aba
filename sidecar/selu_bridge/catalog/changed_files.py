"""Says how the files of two versions of a package differ."""

import difflib
import filecmp
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

_MOST_COMPARED = 20
_MOST_BYTES = 100_000
# Comparing takes time that grows with the square of this.
_MOST_LINES = 3000
_MOST_SHOWN_LINES = 200


class ChangedFile(BaseModel):
    """One file that differs."""

    path: str
    change: Literal["added", "removed", "changed"]
    diff: str | None = Field(None, description="Its changed lines, if they can be shown.")


def changed_files(old: Path, new: Path, *, with_lines: bool) -> list[ChangedFile]:
    before, after = _files_in(old), _files_in(new)
    found: list[ChangedFile] = []
    for path in sorted(before | after):
        if path in before & after and filecmp.cmp(old / path, new / path, shallow=False):
            continue
        change = "added" if path not in before else "removed" if path not in after else "changed"
        # Hidden files, such as .env, are the likeliest to hold a secret.
        is_hidden = any(part.startswith(".") for part in path.parts)
        is_shown = with_lines and not is_hidden and len(found) < _MOST_COMPARED
        diff = _diff(old / path, new / path) if is_shown else None
        name = str(path).encode(errors="replace").decode()
        found.append(ChangedFile.model_validate({"path": name, "change": change, "diff": diff}))
    return found


def _files_in(folder: Path) -> set[Path]:
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def _diff(old: Path, new: Path) -> str | None:
    before, after = _lines(old), _lines(new)
    if before is None or after is None:
        return None
    # The first two lines would name the files.
    lines = list(difflib.unified_diff(before, after, n=2, lineterm=""))[2:]
    return "\n".join(lines[:_MOST_SHOWN_LINES] + ["…"] * (len(lines) > _MOST_SHOWN_LINES)) or None


def _lines(file: Path) -> list[str] | None:
    """None for a link, or a file that is large or no text."""
    if not file.is_file():
        return []
    if file.is_symlink() or file.stat().st_size > _MOST_BYTES:
        return None
    text = file.read_text("utf-8", "replace")
    return None if "\0" in text or text.count("\n") > _MOST_LINES else text.splitlines()
