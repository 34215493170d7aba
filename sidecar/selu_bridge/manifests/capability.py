"""Loaded capabilities and tools, and their JSON form in the catalog."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from selu_bridge.core import names
from selu_bridge.core.jsontext import JsonObject, encode
from selu_bridge.core.limits import Limits
from selu_bridge.lint.tools import description_warnings
from selu_bridge.manifests.i18n.prompts import choose_prompt
from selu_bridge.manifests.i18n.translations import Translations
from selu_bridge.manifests.models import Manifest, ToolSpec
from selu_bridge.manifests.parsing.problems import Problem
from selu_bridge.manifests.placeholders import PLACEHOLDER, fill
from selu_bridge.manifests.settings import Settings
from selu_bridge.manifests.views import View
from selu_bridge.schemas.admission import Schema

_BYTES_PER_TOKEN = 4


@dataclass(frozen=True)
class Tool:
    """A manifest's tool, with the names and schemas that clients see, and the full schemas."""

    spec: ToolSpec
    ability: str
    mcp_name: str
    description: str
    input_schema: JsonObject
    output_schema: JsonObject
    arguments: Schema
    result: Schema | None
    lint_warnings: tuple[Problem, ...] = ()

    @property
    def tokens(self) -> int:
        """An estimate of how many tokens the tool adds to each prompt."""
        shown = {
            "name": self.mcp_name,
            "description": self.description,
            "input_schema": self.input_schema,
        }
        return math.ceil(len(encode(shown)) / _BYTES_PER_TOKEN)

    def to_json(self) -> JsonObject:
        return {
            "name": self.spec.name,
            "ability": self.ability,
            "mcp_name": self.mcp_name,
            "label": self.spec.bridge.label or names.label(self.spec.name),
            "description": self.description,
            "input_schema": self.input_schema,
            "output_schema": self.output_schema,
            "annotations": self.spec.annotations,
            "policy": self.spec.policy,
            "permission": self.spec.bridge.permission,
            "deduplicate_seconds": self.spec.bridge.deduplicate_seconds,
            "background": self.spec.bridge.background,
            "prepare": self.spec.bridge.prepare is not None,
            "activity": self.spec.bridge.activity,
        }


@dataclass(frozen=True)
class Capability:
    """A manifest together with its tools, settings, translations and prompts."""

    manifest: Manifest
    file: Path
    settings: Settings
    tools: dict[str, Tool]
    views: list[View] = field(default_factory=list)
    # From the package's agent.yaml.
    session_idle_seconds: float = 1800
    isolates_threads: bool = False
    # Dialect M2 and MCP servers expect credentials in environment variables instead of config_json.
    credentials_in_environment: bool = False
    translations: Translations = field(default_factory=Translations)
    # By locale, and prompt.md itself under "default".
    prompts: dict[str, str] = field(default_factory=dict)
    # Whether its package holds other capabilities, so that the package's name cannot label it.
    has_siblings: bool = False

    @property
    def idle_seconds(self) -> float:
        """How long a container may go without a call before it is stopped."""
        if self.manifest.sharing.idle_timeout_seconds is not None:
            return self.manifest.sharing.idle_timeout_seconds
        return 300 if self.manifest.is_shared else self.session_idle_seconds

    def in_environment(self, config: Mapping[str, str]) -> dict[str, str]:
        """The part of a call's config that its container gets as environment variables."""
        if self.manifest.is_mcp:
            return dict(config)
        declared = self.manifest.credentials if self.credentials_in_environment else []
        return {one.name: config[one.name] for one in declared if one.name in config}

    def call_seconds(self, limits: Limits) -> float:
        return self.manifest.bridge.timeout_seconds or limits.call_seconds

    @property
    def id(self) -> str:
        return self.manifest.id

    @property
    def slug(self) -> str:
        return names.slug(self.id)

    @property
    def label(self) -> str:
        return self._label("en")

    @property
    def folder(self) -> Path:
        return self.file.parent

    @property
    def build_context(self) -> Path | None:
        candidates = (self.folder, self.folder / "container")
        return next((path for path in candidates if (path / "Dockerfile").is_file()), None)

    def _label(self, locale: str) -> str:
        own, plain = self.manifest.bridge.label, names.label(self.id)
        if not self.has_siblings:
            return self.translations.package_text("name", locale, own) or plain
        package = self.translations.package_text("name", locale)
        return own or (f"{package}: {plain}" if package else plain)

    def _description(self, locale: str) -> str:
        own = self.manifest.bridge.description
        if own and self.has_siblings:
            return own
        found = self.translations.package_text("description", locale, own)
        return found or f"Tools of {self._label(locale)}."

    def _tool_json(self, tool: Tool, locale: str, settings: JsonObject) -> JsonObject:
        description = fill(tool.description, self.settings.schema["properties"], settings)
        tool = replace(tool, description=description)
        label = self.translations.tool(self.id, tool.spec.name, locale, tool.spec.bridge.label)
        # Kept apart from the tool's definition: a new lint rule must not hold a released tool.
        lint = {
            "warnings": [problem.message for problem in tool.lint_warnings],
            "description_warnings": description_warnings(tool.spec.name, tool.spec.description),
            "tokens": tool.tokens,
        }
        return tool.to_json() | lint | ({"label": label} if label else {})

    def to_json(self, locale: str = "en", config: Mapping[str, str] | None = None) -> JsonObject:
        """`config` has the site's settings, which descriptions may quote."""
        settings = self.settings.values(config or {})
        return {
            "id": self.id,
            "category": self.slug,
            "label": self._label(locale),
            "description": self._description(locale),
            "class": self.manifest.kind,
            "shared": self.manifest.is_shared,
            "requests": self.manifest.requests,
            "dynamic": self.manifest.tool_source == "dynamic",
            "credentials": [
                credential.model_dump(include={"name", "scope", "required"})
                | {
                    "description": self.translations.credential(self.id, credential.name, locale)
                    or credential.description
                }
                for credential in self.manifest.credentials
            ],
            "settings": self.settings.schema,
            "quotes_settings": any(PLACEHOLDER.search(t.description) for t in self.tools.values()),
            "tools": [self._tool_json(tool, locale, settings) for tool in self.tools.values()],
            "hooks": list(self.manifest.bridge.hooks.of_site),
            "views": [view.model_dump() for view in self.views],
            "texts": self.translations.own_texts(self.id),
            "prompt": choose_prompt(self.prompts, locale),
            "prompts": self.prompts,
        }


@dataclass
class Catalog:
    """The capabilities found in some folders, by id, and the problems met in loading them."""

    capabilities: dict[str, Capability] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    @property
    def has_errors(self) -> bool:
        return any(problem.severity == "error" for problem in self.problems)

    def to_json(self) -> JsonObject:
        return {
            "capabilities": [capability.to_json() for capability in self.capabilities.values()],
            "problems": [asdict(problem) for problem in self.problems],
        }
