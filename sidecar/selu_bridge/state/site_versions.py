"""Which version of a package each site runs, site-versions.json."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from pydantic import BaseModel

from selu_bridge.core.files import read_model, stamp, write_privately
from selu_bridge.state.folder import State
from selu_bridge.state.packages import Package

# A tenant, a site and an installation.
UseKey = tuple[str, str, str]
# The version of a site whose plugin knows no versions.
ALWAYS_NEWEST = 0


class Use(BaseModel):
    """The version that one site runs of one capability."""

    tenant: str
    site: str
    installation: str
    site_url: str | None = None
    version: int
    # The version that the site last switched from, and when.
    left: int | None = None
    left_at: float = 0
    # The version that the operator took from it. Nothing runs until the site switches.
    withdrawn: int | None = None

    @property
    def key(self) -> UseKey:
        return (self.tenant, self.site, self.installation)

    @property
    def previous(self) -> int | None:
        """The version that going back leads to."""
        return self.left if self.left and self.left < self.version else None

    def switch_to(self, version: int) -> None:
        if version != self.version:
            self.left, self.left_at, self.version = self.version, time.time(), version
        self.withdrawn = None


class _Document(BaseModel):
    format: Literal[1]
    uses: list[Use]


class SiteVersions:
    """Reads and changes the file. A site that it does not name runs the newest version."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._file = state.folder / "site-versions.json"

    def generation(self) -> object:
        return stamp(self._file)

    def read(self) -> dict[UseKey, Use]:
        advice = "Restore it from a backup, or delete it: each site then names its version again."
        stored = read_model(_Document, self._file, advice)
        return {use.key: use for use in stored.uses} if stored else {}

    @contextmanager
    def editing(self) -> Iterator[dict[UseKey, Use]]:
        """No version is deleted meanwhile, because that takes the same lock."""
        with self._state.locked("versions"):
            uses = self.read()
            before = _text(uses)
            yield uses
            if (after := _text(uses)) != before:
                write_privately(self._file, after)


def uses_of(package: Package, uses: dict[UseKey, Use]) -> list[Use]:
    installations = package.installations
    return [use for use in uses.values() if use.installation in installations]


def _text(uses: dict[UseKey, Use]) -> str:
    return _Document(format=1, uses=list(uses.values())).model_dump_json(indent=2)
