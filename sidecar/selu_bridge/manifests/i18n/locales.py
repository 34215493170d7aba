"""Normalizes locales, which WordPress and Selu's packages spell differently."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from selu_bridge.manifests.parsing.problems import Problem

MAX_TRANSLATIONS = 100

_LOCALE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{1,12})*")


def _normalize(locale: str) -> str:
    return locale.strip().lower().replace("_", "-")


def with_bases(locale: str) -> list[str]:
    """Returns the locale and its fallbacks: de_DE_formal gives de-de-formal, de-de and de."""
    parts = _normalize(locale).split("-")[:6]
    return ["-".join(parts[:length]) for length in range(len(parts), 0, -1)]


def by_locale(files: Iterable[Path], problems: list[Problem]) -> Iterator[tuple[str, Path]]:
    """Yields the locale and path of each file that is named like de.yaml or prompt.pt_BR.md."""
    named = ((_normalize(file.stem.rpartition(".")[2]), file) for file in sorted(files))
    found = ((locale, file) for locale, file in named if _LOCALE.fullmatch(locale))
    yield from islice(found, MAX_TRANSLATIONS)
    if surplus := next(found, None):
        message = f"Only {MAX_TRANSLATIONS} translations are read, so this and later ones are not."
        problems.append(Problem("warning", str(surplus[1]), 1, message))
