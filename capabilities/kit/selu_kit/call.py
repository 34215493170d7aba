"""What a tool knows about the call that it is serving."""

import datetime
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from zoneinfo import ZoneInfo


class ToolError(Exception):
    """A refusal whose message goes to the agent, so it should say what to do instead."""


@dataclass(frozen=True)
class Caller:
    """The WordPress user on whose behalf a tool runs."""

    id: str
    roles: tuple[str, ...]
    is_staff: bool


@dataclass(frozen=True)
class Call:
    """Given to every tool that has a parameter annotated with this class."""

    config: Mapping[str, str] = field(repr=False)
    session: str = ""
    thread: str = ""

    @property
    def caller(self) -> Caller:
        if "WP_USER_ID" not in self.config:
            raise ToolError("This tool must know its caller: set bridge.caller in the manifest.")
        return Caller(
            id=self.config["WP_USER_ID"],
            roles=tuple(filter(None, self.config.get("WP_USER_ROLES", "").split(","))),
            is_staff=self.config.get("WP_USER_IS_STAFF") == "true",
        )

    @property
    def locale(self) -> str:
        """The language of whoever reads the answer, such as de_DE. It needs bridge.locale."""
        return self.config.get("WP_LOCALE", "en")

    @property
    def time_zone(self) -> datetime.tzinfo | None:
        """The site's, if it has sent one. It needs bridge.locale."""
        name = self.config.get("WP_TIME_ZONE", "")
        # A site that has chosen no city has an offset, such as +01:00.
        if name.startswith(("+", "-")):
            return datetime.datetime.strptime(name, "%z").tzinfo
        return ZoneInfo(name) if name else None

    @property
    def data(self) -> Path:
        """The folder that outlives the container."""
        return _folder("SELU_BRIDGE_DATA", "bridge.storage: true")

    @property
    def workspace(self) -> Path:
        """The folder that belongs to this session."""
        return _folder("SELU_WORKSPACE_ROOT", "filesystem: workspace")

    @property
    def cache(self) -> Path:
        """The folder that all of this user's sessions share."""
        return _folder("SELU_BRIDGE_CACHE", "cache.enabled: true")


def _folder(variable: str, key: str) -> Path:
    if variable not in os.environ:
        raise ToolError(f"This tool needs a folder that it lacks: set {key} in the manifest.")
    return Path(os.environ[variable])
