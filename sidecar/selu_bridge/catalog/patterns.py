"""What a schema's patterns cost. Matching is linear, but in the text times the pattern."""

import re
from collections.abc import Iterator
from functools import lru_cache

_PIECE = re.compile(
    r"\{(?P<least>\d{1,9})(?:,(?P<most>\d{0,9}))?\}|\\[pPu]\{\w*+(?:=\w*+)?\}|\\."
    r"|\[(?:\\.|[^\\\]])*+\]?|[^*+?|^$]",
    re.DOTALL,
)
_UNICODE_CLASS = re.compile(r"\\[pP]")
_WIDE_CLASS = re.compile(r"\A\.|\[\^|\\[sSWD]")
_OPEN_ENDED = re.compile(r"\A(?!\^)|[*+|]|,\}")
# Far past what the engine compiles.
_MOST = 10**9


def patterns_in(rules: object) -> Iterator[str]:
    """Those of this one schema, and not of any inside it."""
    if isinstance(rules, dict):
        if isinstance(rules.get("pattern"), str):
            yield rules["pattern"]
        if isinstance(rules.get("patternProperties"), dict):
            yield from rules["patternProperties"]


def states(pattern: str) -> int:
    """About how large it is once compiled, at some 50 bytes each."""
    return _written_out(pattern, wide=10, unicode=1000)


@lru_cache(maxsize=256)
def steps_per_character(pattern: str) -> int:
    """At worst. One that is anchored and has no loop gives up on a long text by itself."""
    return _written_out(pattern, wide=1, unicode=1) if _OPEN_ENDED.search(pattern) else 0


def _written_out(pattern: str, wide: int, unicode: int) -> int:
    groups, last = [0], 0
    for piece in _PIECE.finditer(pattern):
        if piece["least"]:
            copies = max(int(piece["most"] or piece["least"]), 1)
            groups[-1] -= last
            last = min(last * copies, _MOST)
        elif piece[0] == "(":
            groups.append(0)
            last = 0
        elif piece[0] == ")" and len(groups) > 1:
            last = groups.pop()
        elif _UNICODE_CLASS.search(piece[0]):
            last = unicode
        else:
            last = wide if _WIDE_CLASS.search(piece[0]) else 1
        groups[-1] += last
    return sum(groups)
