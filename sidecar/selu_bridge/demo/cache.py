"""Keeps downloads in the user's cache folder, so that each is fetched once."""

import shutil
from collections.abc import Callable
from pathlib import Path

from selu_bridge.core.environment import cache_folder
from selu_bridge.core.files import locked

Say = Callable[[str], None]


def cached(name: str, make: Callable[[Path], None]) -> Path:
    """Returns a cached folder. If it is missing, `make` fills a draft that is then renamed."""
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
