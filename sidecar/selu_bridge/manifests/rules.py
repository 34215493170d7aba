"""Checks the rules of a manifest that its models cannot, such as combinations and limits."""

import re
from collections.abc import Iterator

from selu_bridge.core import names
from selu_bridge.core.limits import Limits, variable
from selu_bridge.egress.hosts import HostRule
from selu_bridge.manifests.models import Manifest
from selu_bridge.schemas.errors import Location, dotted

Violation = tuple[Location, str]
_VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def violations(manifest: Manifest, limits: Limits) -> Iterator[Violation]:
    yield from _identity(manifest)
    yield from _combinations(manifest)
    yield from _protocol(manifest)
    yield from _ceilings(manifest, limits)
    yield from _config_names(manifest)
    yield from _hosts(manifest)


def _identity(manifest: Manifest) -> Iterator[Violation]:
    if not names.is_usable(manifest.id):
        yield ("id",), f"The id {manifest.id!r} is not usable. {names.ADVICE}"
    elif names.slug(manifest.id) in names.RESERVED_IDS:
        yield ("id",), f"The id {manifest.id!r} is reserved. Choose another."


def _combinations(manifest: Manifest) -> Iterator[Violation]:
    is_environment = manifest.kind == "environment"
    if manifest.tool_source == "dynamic" and manifest.tools:
        yield ("tools",), "With tool_source: dynamic the container lists its tools. Remove these."
    if manifest.filesystem == "workspace" and not is_environment:
        yield ("filesystem",), "A workspace needs class: environment. Set that, or use temp."
    if manifest.cache.enabled and not is_environment:
        yield ("cache", "enabled"), "A cache needs class: environment. Set that, or remove it."
    if manifest.is_shared and is_environment:
        yield ("sharing", "mode"), "An environment serves one user. Set the mode to exclusive."
    if (manifest.bridge.hooks.start or manifest.bridge.hooks.stop) and not is_environment:
        yield (
            ("bridge", "hooks"),
            "start and stop need class: environment. Set that, or remove them.",
        )
    if manifest.bridge.storage and not manifest.is_shared:
        yield ("bridge", "storage"), "One container mounts the storage. Set sharing.mode: shared."


def _protocol(manifest: Manifest) -> Iterator[Violation]:
    for key in ("entrypoint", "args"):
        if getattr(manifest.bridge, key) and not manifest.is_mcp:
            yield ("bridge", key), f"{key} needs bridge.protocol: mcp. Set that, or remove it."
    if manifest.is_mcp and manifest.is_shared and manifest.personal_names:
        yield (
            ("sharing", "mode"),
            f"An MCP server gets {', '.join(sorted(manifest.personal_names))} when it starts, so "
            "its container is one user's. Set the mode to exclusive.",
        )


def _hosts(manifest: Manifest) -> Iterator[Violation]:
    for index, host in enumerate(manifest.network.hosts):
        try:
            HostRule.parse(host)
        except ValueError as error:
            yield ("network", "hosts", index), f"{error}."


def _ceilings(manifest: Manifest, limits: Limits) -> Iterator[Violation]:
    resources = manifest.resources
    for location, wanted, limit in (
        (("resources", "max_memory_mb"), resources.max_memory_mb, "max_memory_mb"),
        (("resources", "max_cpu_fraction"), resources.max_cpu_fraction, "max_cpus"),
        (("resources", "pids_limit"), resources.pids_limit, "max_pids"),
        (("bridge", "timeout_seconds"), manifest.bridge.timeout_seconds or 0, "max_call_seconds"),
        (("tools",), len(manifest.tools), "max_tools"),
    ):
        if wanted > (ceiling := getattr(limits, limit)):
            yield (
                location,
                f"{dotted(location)}: {wanted:g} is over the limit of {ceiling:g}. "
                f"Ask for less, or raise {variable(limit)}.",
            )


def _config_names(manifest: Manifest) -> Iterator[Violation]:
    settings = (manifest.bridge.settings or {}).get("properties")
    declared: list[tuple[Location, str]] = [
        (("credentials", index, "name"), credential.name)
        for index, credential in enumerate(manifest.credentials)
    ]
    if isinstance(settings, dict):
        declared += [(("bridge", "settings", "properties", name), name) for name in settings]
    seen = set()
    for location, name in declared:
        # An MCP server chose its names without knowing of us.
        if name.upper().startswith("WP_") and not manifest.is_mcp:
            yield location, f"Only the sidecar sets names that start with WP_. Rename {name}."
        elif manifest.is_mcp and not _VARIABLE_NAME.fullmatch(name):
            yield location, f"{name} becomes an environment variable. Use letters, digits and _."
        elif name in seen:
            yield location, f"{name} is declared twice among credentials and settings. Keep one."
        seen.add(name)
