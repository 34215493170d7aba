"""Finds capabilities in folders and loads them. A broken capability never stops the others."""

import os
from collections.abc import Iterable
from contextlib import closing
from itertools import islice
from pathlib import Path

from selu_bridge.core import names
from selu_bridge.core.limits import Limits
from selu_bridge.manifests.agent_file import AgentFile, package_root, read_agent
from selu_bridge.manifests.capability import Capability, Catalog, Tool
from selu_bridge.manifests.dialects.conversion import ParsedManifest, read_manifest
from selu_bridge.manifests.i18n.prompts import read_prompts
from selu_bridge.manifests.i18n.translations import Translations, read_translations
from selu_bridge.manifests.parsing.problems import MAX_PER_KIND, ManifestError, Problem
from selu_bridge.manifests.parsing.text_files import require_inside
from selu_bridge.manifests.parsing.yaml_loader import YamlFile
from selu_bridge.manifests.references import unknown_settings, usable_views, without_hooks
from selu_bridge.manifests.rules import violations
from selu_bridge.manifests.settings import Settings
from selu_bridge.manifests.tools import (
    UniqueNames,
    read_tool,
    schema_errors_at,
    warnings_at,
    with_lint_warnings,
)
from selu_bridge.schemas.admission import Admission
from selu_bridge.schemas.errors import Location
from selu_bridge.schemas.worker import SchemaWorker

MANIFEST_NAMES = ("manifest.yaml", "manifest.yml")


def load_catalog(folders: Iterable[Path], limits: Limits) -> Catalog:
    with closing(SchemaWorker(limits)) as worker:
        loader = _Loader(limits, worker)
        for folder in folders:
            # Links stay unresolved, so that a path such as releases/current keeps its installation.
            loader.add_folder(Path(os.path.abspath(folder)))  # noqa: PTH100
    return loader.catalog


def find_manifests(folder: Path) -> list[Path]:
    """Returns the manifests of a capability, an agent package, or a folder of either."""
    if folder.name in MANIFEST_NAMES and folder.is_file():
        return [folder]
    return in_package(folder) or [file for sub in _subfolders(folder) for file in in_package(sub)]


def in_package(folder: Path) -> list[Path]:
    """Returns the manifests of a single capability or of one agent package."""
    return _manifest_in(folder) or [
        f for sub in _subfolders(folder / "capabilities") for f in _manifest_in(sub)
    ]


def _manifest_in(folder: Path) -> list[Path]:
    return [folder / name for name in MANIFEST_NAMES if (folder / name).is_file()][:1]


def _subfolders(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.is_dir())


class _Loader:
    def __init__(self, limits: Limits, worker: SchemaWorker) -> None:
        self.catalog = Catalog()
        self._limits = limits
        self._worker = worker
        self._seen_files: set[Path] = set()
        self._file_by_slug: dict[str, Path] = {}
        self._names = UniqueNames()
        self._packages: dict[Path, tuple[AgentFile, Translations, bool]] = {}

    def add_folder(self, folder: Path) -> None:
        try:
            files = find_manifests(folder)
            fault = (
                "Found no manifest.yaml here or below." if folder.exists() else "No such folder."
            )
        except OSError as error:
            files, fault = [], f"Cannot read {error.filename}: {error.strerror}."
        if not files:
            advice = "Name a capability, an agent package, or a folder of either."
            self.catalog.problems.append(Problem("error", str(folder), 1, f"{fault} {advice}"))
        for file in files:
            if file.resolve() not in self._seen_files:
                self._seen_files.add(file.resolve())
                try:
                    self._add(file)
                except ManifestError as error:
                    self.catalog.problems += error.problems

    def _add(self, file: Path) -> None:
        root = package_root(file.parent)
        require_inside(file, root)
        parsed = read_manifest(YamlFile(file, self._limits), self._limits.max_tools)
        manifest, source = parsed.manifest, parsed.lines
        self.catalog.problems += parsed.problems
        for other in (file.with_name(name) for name in MANIFEST_NAMES if name != file.name):
            if other.is_file():
                message = f"This file is ignored, as {file.name} lies beside it. Keep one."
                self.catalog.problems.append(Problem("warning", str(other), 1, message))
        faults = islice(violations(manifest, self._limits), MAX_PER_KIND)
        if errors := [source.error(*fault) for fault in faults]:
            raise ManifestError(*errors)
        admission = Admission(self._worker, self._limits, "max_manifest_bytes")
        with schema_errors_at(source, ("bridge", "settings")):
            settings = Settings(manifest.bridge.settings or {}, admission)
        self.catalog.problems += warnings_at(source, ("bridge", "settings"), settings.losses)
        first = self._file_by_slug.setdefault(names.slug(manifest.id), file)
        if first != file:
            message = f"The id {manifest.id!r} is taken by {first}. Rename or remove one of them."
            raise ManifestError(source.error(("id",), message))
        if not manifest.tools and manifest.tool_source == "manifest":
            self.catalog.problems.append(source.warning(("tools",), "There are no tools."))
        agent, translations, has_siblings = self._package(root)
        tools = self._tools(parsed, settings, admission)
        views, view_problems = usable_views(manifest, tools, source)
        self.catalog.problems += view_problems
        self.catalog.capabilities[manifest.id] = Capability(
            manifest,
            file,
            settings,
            tools,
            views,
            session_idle_seconds=agent.session.idle_timeout_minutes * 60,
            isolates_threads=agent.session.isolation == "per_thread",
            credentials_in_environment=parsed.is_from_guide or manifest.is_mcp,
            translations=translations,
            prompts=read_prompts(file.parent, root, self.catalog.problems),
            has_siblings=has_siblings,
        )

    def _package(self, root: Path) -> tuple[AgentFile, Translations, bool]:
        if root not in self._packages:
            agent = read_agent(root, self._limits, self.catalog.problems)
            translations = read_translations(root, agent, self._limits, self.catalog.problems)
            self._packages[root] = (agent, translations, len(in_package(root)) > 1)
        return self._packages[root]

    def _tools(
        self, parsed: ParsedManifest, settings: Settings, admission: Admission
    ) -> dict[str, Tool]:
        tools, problems = without_hooks(
            parsed.manifest, self._read(parsed, admission), parsed.lines
        )
        self.catalog.problems += [*problems, *unknown_settings(tools, settings, parsed.lines)]
        for at, tool in list(tools.items()):
            try:
                self._names.add(tool, parsed.lines, at)
            except ManifestError as error:
                self.catalog.problems += error.problems
                del tools[at]
        return with_lint_warnings(tools, parsed.lines, admission)

    def _read(self, parsed: ParsedManifest, admission: Admission) -> dict[Location, Tool]:
        manifest = parsed.manifest
        tools: dict[Location, Tool] = {}
        for index, entry in enumerate(manifest.tools):
            if index in parsed.broken_tools:
                continue
            at = ("tools", index)
            try:
                tools[at], warnings = read_tool(manifest.id, entry, parsed.lines, at, admission)
                self.catalog.problems += warnings
            except ManifestError as error:
                self.catalog.problems += error.problems
        return tools
