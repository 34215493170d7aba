"""What is known of an MCP server before it is built."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from selu_bridge.core import names
from selu_bridge.core.errors import BridgeError

Kind = Literal["uvx", "npx", "docker"]
REMOTE = (
    "That is a remote MCP server, which cannot be wrapped: its code runs on someone else's "
    "machine, where no sandbox, host rule or pin of ours reaches it. Use its package or image, if "
    "it has one."
)
OTHER_REGISTRY = (
    "By {}, the source names a registry of its own, and only the public one is used. A package of "
    "the same name there could be a stranger's. If it is the right one, remove that part."
)
_FILLER = {"mcp", "server"}
_SYSTEM_PACKAGE = re.compile(r"[a-z0-9][a-z0-9+.-]*[a-z0-9+]")


@dataclass(frozen=True)
class Variable:
    """An environment variable of the server. It becomes a credential or a setting."""

    is_secret: bool
    # Only a setting has one.
    default: str | None = None
    is_required: bool = True
    description: str = ""
    # What the server gets while it is wrapped. It is never written to the folder.
    trial_value: str = field(default="placeholder", repr=False)


@dataclass
class Server:
    """A package or an image, and how to start it."""

    kind: Kind
    # As its installer takes it, such as `name==1.2`, `name@1.2` or `registry/name:tag`.
    package: str
    # Without a version.
    name: str
    # If set, the package is this file or folder.
    local: Path | None = None
    script: str = ""
    more_packages: list[str] = field(default_factory=list)
    system_packages: list[str] = field(default_factory=list)
    args: list[str] = field(default_factory=list)
    variables: dict[str, Variable] = field(default_factory=dict)
    hosts: list[str] = field(default_factory=list)
    id: str = ""
    label: str = ""
    description: str = ""
    # What was changed or left out of the source, for whoever wraps it.
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return f"{self.kind}://{self.local or self.package}"

    def choose_id(self, *wishes: str | None) -> None:
        """Takes the first usable wish, or else the package's name without "mcp" and "server"."""
        parts = [names.slug(part).split("-") for part in reversed(self.name.split("/"))]
        short = ("-".join(word for word in part if word not in _FILLER) for part in parts)
        slugs = (names.slug(wish or "") for wish in (*wishes, *short))
        self.id = next((s for s in slugs if s and s not in names.RESERVED_IDS), "mcp-server")[:100]

    def add_system_packages(self, lists: list[str]) -> None:
        for name in " ".join(lists).replace(",", " ").lower().split():
            if self.kind == "docker":
                raise BridgeError("An image is used as it is, so no system package can be added.")
            if not _SYSTEM_PACKAGE.fullmatch(name):
                raise BridgeError(f"{name!r} is not the name of a Debian package, such as git.")
            self.system_packages.append(name)
