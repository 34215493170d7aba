"""What a schema's patterns cost. Matching is linear, but in the text times the pattern."""

import re
from collections.abc import Iterator
from functools import lru_cache

import jsonschema_rs

_PIECE = re.compile(
    r"\{(?P<least>\d{1,9})(?:,(?P<most>\d{0,9}))?\}|\\[pPu]\{\w*+(?:=\w*+)?\}|\\."
    r"|\[(?:\\.|[^\\\]])*+\]?|[^*+?|^$]",
    re.DOTALL,
)
_UNICODE_CLASS = re.compile(r"\\[pP]")
_WIDE_CLASS = re.compile(r"\A\.|\[\^|\\[sSWD]")
_ESCAPE_OR_CLASS = re.compile(r"\\.|\[(?:\\.|[^\\\]])*+\]?", re.DOTALL)
_OPEN_ENDED = re.compile(r"\A(?!\^)|[*+|]|,\}")
# Far past what the engine compiles.
_MOST = 10**9
_BYTES_PER_STATE = 50
_FEW_STATES = 1000


def patterns_in(rules: object) -> Iterator[str]:
    """Those of this one schema, and not of any inside it."""
    if isinstance(rules, dict):
        if isinstance(rules.get("pattern"), str):
            yield rules["pattern"]
        if isinstance(rules.get("patternProperties"), dict):
            yield from rules["patternProperties"]


def states(pattern: str) -> int:
    """About how large it is once compiled."""
    most = _written_out(pattern, wide=10, unicode=1000)
    return _FEW_STATES if most > _FEW_STATES and _compiles_small(pattern) else most


def _compiles_small(pattern: str) -> bool:
    """The engine writes out no repeat for some forms, such as ^[a-z]{1,5000}$."""
    options = jsonschema_rs.RegexOptions(size_limit=_FEW_STATES * _BYTES_PER_STATE)
    try:
        jsonschema_rs.validator_for({"pattern": pattern}, pattern_options=options)
    except ValueError:
        return False
    return True


@lru_cache(maxsize=256)
def steps_per_character(pattern: str) -> int:
    """At worst. One that is anchored and has no loop gives up on a long text by itself."""
    is_open_ended = _OPEN_ENDED.search(_ESCAPE_OR_CLASS.sub("x", pattern))
    return _written_out(pattern, wide=1, unicode=1) if is_open_ended else 0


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
