"""Estimates the memory and time that a pattern needs. Time grows with text times pattern."""

import re
from collections.abc import Iterator
from functools import lru_cache

import jsonschema_rs

_ESCAPE_OR_CLASS = re.compile(r"\\.|\[(?:\\.|[^\\\]])*+\]?", re.DOTALL)
_TOKEN = re.compile(
    r"\{(?P<least>\d{1,9})(?:,(?P<most>\d{0,9}))?\}|\\[pPu]\{\w*+(?:=\w*+)?\}"
    rf"|{_ESCAPE_OR_CLASS.pattern}|[^*+?|^$]",
    re.DOTALL,
)
_UNICODE_CLASS = re.compile(r"\\[pP]")
_WIDE_CLASS = re.compile(r"\A\.|\[\^|\\[sSWD]")
_OPEN_ENDED = re.compile(r"\A(?!\^)|[*+|]|,\}")
# Caps the estimate, far above any pattern that the regex engine compiles.
_MAX_SIZE = 10**9
_BYTES_PER_STATE = 50
_FEW_STATES = 1000


def patterns_in(rules: object) -> Iterator[str]:
    """Yields the patterns of this schema, without those of its subschemas."""
    if isinstance(rules, dict):
        if isinstance(rules.get("pattern"), str):
            yield rules["pattern"]
        if isinstance(rules.get("patternProperties"), dict):
            yield from rules["patternProperties"]


@lru_cache(maxsize=256)
def states(pattern: str) -> int:
    size = _expanded_size(pattern, wide=10, unicode=1000)
    return _FEW_STATES if size > _FEW_STATES and _compiles_small(pattern) else size


def _compiles_small(pattern: str) -> bool:
    """Tries it under a small size limit. Repeats as in ^[a-z]{1,5000}$ are not expanded."""
    options = jsonschema_rs.RegexOptions(size_limit=_FEW_STATES * _BYTES_PER_STATE)
    try:
        jsonschema_rs.validator_for({"pattern": pattern}, pattern_options=options)
    except ValueError:
        return False
    return True


@lru_cache(maxsize=256)
def steps_per_character(pattern: str) -> int:
    """Returns the worst case, or 0 for an anchored pattern with no loop, which ends early."""
    is_open_ended = _OPEN_ENDED.search(_ESCAPE_OR_CLASS.sub("x", pattern))
    return _expanded_size(pattern, wide=1, unicode=1) if is_open_ended else 0


def _expanded_size(pattern: str, wide: int, unicode: int) -> int:
    """Counts the pattern's atoms with repeats expanded. Large classes count as given."""
    groups, last = [0], 0
    for token in _TOKEN.finditer(pattern):
        if token["least"]:
            copies = max(int(token["most"] or token["least"]), 1)
            groups[-1] -= last
            last = min(last * copies, _MAX_SIZE)
        elif token[0] == "(":
            groups.append(0)
            last = 0
        elif token[0] == ")" and len(groups) > 1:
            last = groups.pop()
        elif _UNICODE_CLASS.search(token[0]):
            last = unicode
        else:
            last = wide if _WIDE_CLASS.search(token[0]) else 1
        groups[-1] += last
    return sum(groups)
