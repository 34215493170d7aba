"""Reads a package's i18n/ folder. It translates labels for people, never what an agent reads."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from selu_bridge.core.limits import Limits
from selu_bridge.manifests.agent_file import AgentFile
from selu_bridge.manifests.i18n.locales import by_locale, with_bases
from selu_bridge.manifests.parsing.problems import ManifestError, Problem
from selu_bridge.manifests.parsing.text_files import errors_as_warnings, require_inside
from selu_bridge.manifests.parsing.yaml_loader import YamlFile
from selu_bridge.schemas.errors import dotted

Key = tuple[str, ...]

MAX_TEXT = 2000
_SECTIONS = ("agent", "capabilities", "tools", "approval")
_TEXTS = ("name", "display_name", "label", "description")


@dataclass(frozen=True)
class Translations:
    """A package's labels and descriptions, by locale and key."""

    agent: AgentFile = field(default_factory=AgentFile)
    texts: dict[str, dict[Key, str]] = field(default_factory=dict)

    def package_text(self, what: str, locale: str, original: str | None = None) -> str | None:
        """Returns the package's `name` or `description`, as `what` says."""
        translated = self._find(locale, original, ("agent", what))
        return translated or getattr(self.agent, what).strip() or None

    def tool(self, capability: str, tool: str, locale: str, original: str | None) -> str | None:
        return self._find(
            locale,
            original,
            ("capabilities", capability, "tools", tool, "display_name"),
            ("tools", f"{capability}__{tool}", "label"),
            # A package with dynamic tools usually has only this key.
            ("approval", "tools", f"{capability}__{tool}", "label"),
        )

    def credential(self, capability: str, name: str, locale: str) -> str | None:
        key = ("capabilities", capability, "credentials", name, "description")
        return self._find(locale, None, key)

    def own_texts(self, capability: str) -> dict[str, dict[str, str]]:
        """By locale, translations of the texts in settings, views and the chat."""
        section = ("capabilities", capability, "texts")
        found = {
            locale: {key[3]: text for key, text in texts.items() if key[:-1] == section}
            for locale, texts in self.texts.items()
        }
        return {locale: texts for locale, texts in found.items() if texts}

    def _find(self, locale: str, original: str | None, *keys: Key) -> str | None:
        """Prefers a text in `locale`, then the manifest's `original`, then a default locale's."""
        others = [] if original else [*with_bases(self.agent.i18n.default_locale), "en"]
        for candidate in (*with_bases(locale), *others):
            texts = self.texts.get(candidate, {})
            for key in keys:
                if text := texts.get(key) or texts.get(_normalize(key)):
                    return text
        return original


def _normalize(key: Key) -> Key:
    return tuple(part.lower().replace("-", "_") for part in key)


def read_translations(
    root: Path, agent: AgentFile, limits: Limits, problems: list[Problem]
) -> Translations:
    texts = {}
    with errors_as_warnings(problems):
        require_inside(root / "i18n", root)
        files = [*root.glob("i18n/[!.]*.yaml"), *root.glob("i18n/[!.]*.yml")]
        for locale, file in by_locale(files, problems):
            with errors_as_warnings(problems):
                require_inside(file, root)
                exact = dict(_read(YamlFile(file, limits, any_encoding=True), problems))
                texts[locale] = {_normalize(key): text for key, text in exact.items()} | exact
    return Translations(agent, texts)


def _read(source: YamlFile, problems: list[Problem]) -> Iterator[tuple[Key, str]]:
    if not isinstance(source.data, dict | None):
        raise ManifestError(source.error((), "The file should be a mapping of keys to values."))
    for key, value in _leaves(source.data or {}, ()):
        if _normalize(key)[0] not in _SECTIONS or value is None:
            continue
        if len(key) == 1:
            problems.append(source.warning(key, f"{key[0]} should be a mapping of keys to values."))
        elif isinstance(value, str | int | float) and len(str(value)) <= MAX_TEXT:
            yield key, str(value).strip()
        elif _normalize(key)[-1] in _TEXTS:
            message = f"{dotted(key)} should be text of at most {MAX_TEXT:,} characters."
            problems.append(source.warning(key, message))


def _leaves(mapping: dict[str, Any], at: Key) -> Iterator[tuple[Key, Any]]:
    for name, value in mapping.items():
        if isinstance(value, dict):
            yield from _leaves(value, (*at, name))
        else:
            yield (*at, name), value
