"""Folders that are made once and then reused."""

import shutil
from collections.abc import Callable
from pathlib import Path

from selu_bridge.environment import cache_folder
from selu_bridge.state import locked

Say = Callable[[str], None]


def cached(name: str, make: Callable[[Path], None]) -> Path:
    """`make` fills a draft, which gets the real name only when it is complete."""
    folder = cache_folder() / name
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with locked(folder.with_name(f".{name}.lock")):
            if not folder.is_dir():
                draft = folder.with_name(f".{name}.draft")
                shutil.rmtree(draft, ignore_errors=True)
                draft.mkdir()
                make(draft)
                draft.rename(folder)
    return folder
