"""Finds capabilities in folders and reads them. One that is broken never stops the others."""

import os
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from selu_bridge.catalog import names
from selu_bridge.catalog.agent import Agent, package_root, read_agent
from selu_bridge.catalog.allowance import Allowance
from selu_bridge.catalog.dialects import Reading, read_manifest
from selu_bridge.catalog.files import require_inside
from selu_bridge.catalog.lint import with_advice
from selu_bridge.catalog.problems import MAX_ALIKE, Location, ManifestError, Problem
from selu_bridge.catalog.prompts import read_prompts
from selu_bridge.catalog.records import Capability, Catalog, Tool
from selu_bridge.catalog.rules import violations
from selu_bridge.catalog.settings import Settings
from selu_bridge.catalog.source import Source
from selu_bridge.catalog.tools import NameClaims, located, read_tool
from selu_bridge.catalog.translations import Translations, read_translations
from selu_bridge.limits import Limits

MANIFEST_NAMES = ("manifest.yaml", "manifest.yml")


def load_catalog(folders: Iterable[Path], limits: Limits) -> Catalog:
    loader = _Loader(limits)
    for folder in folders:
        # Not resolved: behind a link such as releases/current, the path stays the same.
        loader.add_folder(Path(os.path.abspath(folder)))  # noqa: PTH100
    return loader.catalog


def find_manifests(folder: Path) -> list[Path]:
    """`folder` is a capability, an agent package, or a folder of either."""
    if folder.name in MANIFEST_NAMES and folder.is_file():
        return [folder]
    return in_package(folder) or [file for sub in _subfolders(folder) for file in in_package(sub)]


def in_package(folder: Path) -> list[Path]:
    return _own(folder) or [f for sub in _subfolders(folder / "capabilities") for f in _own(sub)]


def _own(folder: Path) -> list[Path]:
    return [folder / name for name in MANIFEST_NAMES if (folder / name).is_file()][:1]


def _subfolders(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.is_dir())


class _Loader:
    def __init__(self, limits: Limits) -> None:
        self.catalog = Catalog()
        self._limits = limits
        self._seen_files: set[Path] = set()
        self._file_by_slug: dict[str, Path] = {}
        self._names = NameClaims()
        self._packages: dict[Path, tuple[Agent, Translations, bool]] = {}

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
        reading = read_manifest(Source(file, self._limits), self._limits.max_tools)
        manifest, source = reading.manifest, reading.places
        self.catalog.problems += reading.problems
        for other in (file.with_name(name) for name in MANIFEST_NAMES if name != file.name):
            if other.is_file():
                message = f"This file is ignored, as {file.name} lies beside it. Keep one."
                self.catalog.problems.append(Problem("warning", str(other), 1, message))
        faults = islice(violations(manifest, self._limits), MAX_ALIKE)
        if errors := [source.error(*fault) for fault in faults]:
            raise ManifestError(*errors)
        allowance = Allowance(self._limits)
        with located(source, ("bridge", "settings")):
            settings = Settings(manifest.bridge.settings or {}, allowance)
        first = self._file_by_slug.setdefault(names.slug(manifest.id), file)
        if first != file:
            message = f"The id {manifest.id!r} is taken by {first}. Rename or remove one of them."
            raise ManifestError(source.error(("id",), message))
        if not manifest.tools and manifest.tool_source == "manifest":
            self.catalog.problems.append(source.warning(("tools",), "There are no tools."))
        agent, translations, has_several = self._package(root)
        self.catalog.capabilities[manifest.id] = Capability(
            manifest,
            file,
            settings,
            self._tools(reading, allowance),
            session_idle_seconds=agent.session.idle_timeout_minutes * 60,
            isolates_threads=agent.session.isolation == "per_thread",
            credentials_in_environment=reading.is_from_guide,
            translations=translations,
            prompts=read_prompts(file.parent, root, self.catalog.problems),
            has_siblings=has_several,
        )

    def _package(self, root: Path) -> tuple[Agent, Translations, bool]:
        if root not in self._packages:
            agent = read_agent(root, self._limits, self.catalog.problems)
            translations = read_translations(root, agent, self._limits, self.catalog.problems)
            self._packages[root] = (agent, translations, len(in_package(root)) > 1)
        return self._packages[root]

    def _tools(self, reading: Reading, allowance: Allowance) -> dict[str, Tool]:
        manifest = reading.manifest
        placed: list[tuple[Tool, Location]] = []
        for index, entry in enumerate(manifest.tools):
            if index in reading.held_back:
                continue
            at = ("tools", index)
            try:
                tool, warnings = read_tool(manifest.id, entry, reading.places, at, allowance)
                self.catalog.problems += warnings
                if tool.spec.name not in (manifest.bridge.hooks.start, manifest.bridge.hooks.stop):
                    self._names.claim(tool, reading.places, at)
                    placed.append((tool, at))
            except ManifestError as error:
                self.catalog.problems += error.problems
        return with_advice(placed, reading.places)
