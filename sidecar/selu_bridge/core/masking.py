"""Hides credentials' values in results and logs.

A value can be escaped in too many ways to list, so the text is unescaped before it is searched.
Values are never compiled into regular expressions, because Python would keep those in its cache.
"""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

MASK = "[hidden]"
# A shorter value is hidden only as a whole word, as it also occurs inside unrelated words.
_MIN_SUBSTRING = 6
_MAX_LINES = 200
_WORD_CHARACTER = re.compile(r"\w")
# In a tool's definition, the texts under these keys are names or keywords.
_KEYS_OF_NAMES = {"name", "required", "digest", "type", "format", "$ref", "recommended_policy"}
_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}

Span = tuple[int, int]


@dataclass(frozen=True)
class _Escaping:
    # Matches the escape of one character.
    pattern: re.Pattern[str]
    decode: Callable[[str], str]

    def unescape(self, text: str) -> str:
        return self.pattern.sub(lambda escape: self.decode(escape[0]), text)

    def original_spans(self, text: str, spans: list[Span]) -> list[Span]:
        """Maps spans in the unescaped form of `text` to spans in `text` itself."""
        positions, shifts = [], [0]
        for escape in self.pattern.finditer(text):
            positions.append(escape.start() - shifts[-1])
            shifts.append(shifts[-1] + len(escape[0]) - 1)
        return [
            (
                start + shifts[bisect_left(positions, start)],
                end + shifts[bisect_left(positions, end)],
            )
            for start, end in spans
        ]


def _decode_backslash(escape: str) -> str:
    if len(escape) == 2:
        return _CONTROLS.get(escape[1], escape[1])
    return chr(int(escape[2:], 16)) if escape[1] == "x" else str(json.loads(f'"{escape}"'))


def _with_hex(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace("H", "[0-9a-fA-F]"))


_BACKSLASHES = _Escaping(
    _with_hex(r"""\\(?:u[dD][89abAB]HH\\u[dD][c-fC-F]HH|uHHHH|xHH|[bfnrt\\/"'])"""),
    _decode_backslash,
)
_PERCENTS = _Escaping(
    _with_hex(r"%(?:[0-7]H|[cdCD]H%HH|[eE]H%HH%HH|[fF]H%HH%HH%HH)"),
    lambda escape: unquote(escape)[0],
)
# Outermost first. The deepest case is a URL inside JSON that is itself quoted in JSON.
_LAYERS = (_BACKSLASHES, _BACKSLASHES, _PERCENTS)


class Mask:
    """Replaces a set of secret values with MASK, also where they are escaped."""

    def __init__(self, values: Iterable[str]) -> None:
        self._forms = {form for value in values for form in _forms(value) if form.strip()}

    def effort(self, length: int) -> int:
        """Estimates how many characters are read to search a text of this length."""
        return length * max(len(self._forms), 1)

    def may_be_in(self, document: bytes) -> bool:
        """Searches encoded JSON for a secret, which is much faster than walking its value."""
        layers = (_BACKSLASHES, *_LAYERS) if b"\\" in document or b"%" in document else ()
        return bool(self._spans(document.decode(errors="replace"), layers))

    def text(self, text: str) -> str:
        kept, done = [], 0
        for start, end in sorted(self._spans(text, _LAYERS)):
            if start >= done:
                kept.append(text[done:start])
            done = max(done, end)
        return MASK.join([*kept, text[done:]])

    def value(self, value: object) -> object:
        """Hides secrets inside decoded JSON, where a replacement cannot break the syntax."""
        if isinstance(value, dict):
            return {self.text(key): self.value(member) for key, member in value.items()}
        if isinstance(value, list):
            return [self.value(member) for member in value]
        if isinstance(value, str):
            return self.text(value)
        is_long_integer = type(value) is int and len(str(value)) >= _MIN_SUBSTRING
        return MASK if is_long_integer and str(value) in self._forms else value

    def definitions(self, value: Any, key: str = "") -> Any:
        """Like `value` for a list of tools, but keeps the names that a call needs.

        Otherwise the password "postgres" would rename the tool `postgres_query`.
        """
        if isinstance(value, dict):
            return {name: self.definitions(member, name) for name, member in value.items()}
        if isinstance(value, list):
            return [self.definitions(member, key) for member in value]
        return value if key in _KEYS_OF_NAMES else self.value(value)

    def _spans(self, text: str, layers: Sequence[_Escaping]) -> list[Span]:
        spans = [span for form in self._forms for span in _occurrences(form, text)]
        for depth, layer in enumerate(layers, 1):
            if (plain := layer.unescape(text)) != text:
                inner = self._spans(plain, layers[depth:])
                return spans + layer.original_spans(text, inner) if inner else spans
        return spans


def _occurrences(form: str, text: str) -> Iterator[Span]:
    end = 0
    while (start := text.find(form, end)) >= 0:
        end = start + len(form)
        neighbours = text[max(start - 1, 0) : start] + text[end : end + 1]
        if (len(form) < _MIN_SUBSTRING or form.isdigit()) and _WORD_CHARACTER.search(neighbours):
            end = start + 1
        else:
            yield start, end


def _forms(value: str) -> set[str]:
    """Returns what to search for: the value, its form-encoded spelling and its long lines."""
    if not value.strip():
        return set()
    lines = [line for line in value.splitlines() if len(line) > 16 and not line.startswith("-----")]
    return {value, value.strip(), value.replace(" ", "+"), *lines[:_MAX_LINES]}
