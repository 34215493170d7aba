"""A capability together with what this sidecar knows about it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from selu_bridge.catalog import pins
from selu_bridge.core.errors import CallError
from selu_bridge.core.jsontext import JsonObject, digest, preview
from selu_bridge.manifests.capability import Capability, Tool
from selu_bridge.manifests.parsing.problems import Problem
from selu_bridge.state.packages import Version


@dataclass(frozen=True)
class Installed:
    """A capability with its installation id, its image and its tools' pins."""

    capability: Capability
    installation: str
    image_id: str | None
    # Why the runtime cannot run it.
    unmet: Sequence[str] = ()
    # Problems in the tools that were discovered for one site.
    problems: Sequence[Problem] = ()
    # None unless it comes from an installed package.
    version: Version | None = None

    @property
    def number(self) -> int | None:
        return self.version.number if self.version else None

    @property
    def is_dynamic(self) -> bool:
        return self.capability.manifest.tool_source == "dynamic"

    @cached_property
    def pin(self) -> str:
        """The pin of what all its tools share, which is also that of its hooks."""
        return digest(pins.of_capability(self.capability, self.image_id))

    @cached_property
    def pins(self) -> dict[str, str]:
        return {name: pins.pin(self.pin, tool) for name, tool in self.capability.tools.items()}

    def has_pin(self, pin: str) -> bool:
        return pin == self.pin or pin in self.pins.values()

    def tool(self, name: str) -> Tool:
        tools = self.capability.tools
        if name not in tools:
            known = preview(list(tools), 400)
            message = f"{self.capability.id} has no tool {preview(name)}. It has {known}."
            raise CallError("unknown_tool", message)
        return tools[name]

    def to_json(
        self, locale: str, unmet_for_site: Sequence[str], config: Mapping[str, str] | None = None
    ) -> JsonObject:
        described = self.capability.to_json(locale, config)
        for entry in described["tools"]:
            entry["pin"] = self.pins[entry["name"]]
            entry["pinned"] = _readable(pins.of_tool(self.tool(entry["name"])))
        return described | {
            "installation": self.installation,
            "image_id": self.image_id,
            "pin": self.pin,
            "pinned": _readable(pins.of_capability(self.capability, self.image_id)),
            "unmet": [*self.unmet, *unmet_for_site],
        }


def _readable(pinned: JsonObject) -> str:
    """Formats a pinned definition so that an administrator can compare it line by line."""
    return json.dumps(pinned, indent=2, ensure_ascii=False).replace("\\n", "\\n\n")
