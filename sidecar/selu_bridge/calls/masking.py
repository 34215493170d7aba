"""Hides credentials' values, and nothing else.

There are too many ways to escape a value to list them, so the text is unescaped instead. No value
becomes a regular expression, which Python would keep in its cache.
"""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

MASK = "[hidden]"
# A shorter value is hidden only as a whole word, or it would shred the text around it.
_SHORT = 6
_MAX_LINES = 200
_WORD_CHARACTER = re.compile(r"\w")
_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}

Span = tuple[int, int]


@dataclass(frozen=True)
class _Escaping:
    # Matches the escape of one character.
    pattern: re.Pattern[str]
    read: Callable[[str], str]

    def undo(self, text: str) -> str:
        return self.pattern.sub(lambda escape: self.read(escape[0]), text)

    def trace(self, text: str, spans: list[Span]) -> list[Span]:
        """Where in `text` the spans of its unescaped form lie."""
        places, shifts = [], [0]
        for escape in self.pattern.finditer(text):
            places.append(escape.start() - shifts[-1])
            shifts.append(shifts[-1] + len(escape[0]) - 1)
        return [
            (start + shifts[bisect_left(places, start)], end + shifts[bisect_left(places, end)])
            for start, end in spans
        ]


def _read_backslash(escape: str) -> str:
    if len(escape) == 2:
        return _CONTROLS.get(escape[1], escape[1])
    return chr(int(escape[2:], 16)) if escape[1] == "x" else str(json.loads(f'"{escape}"'))


def _with_hex(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace("H", "[0-9a-fA-F]"))


_BACKSLASHES = _Escaping(
    _with_hex(r"""\\(?:u[dD][89abAB]HH\\u[dD][c-fC-F]HH|uHHHH|xHH|[bfnrt\\/"'])"""), _read_backslash
)
_PERCENTS = _Escaping(
    _with_hex(r"%(?:[0-7]H|[cdCD]H%HH|[eE]H%HH%HH|[fF]H%HH%HH%HH)"),
    lambda escape: unquote(escape)[0],
)
# Outermost first: a URL in a JSON body that another one quotes.
_LAYERS = (_BACKSLASHES, _BACKSLASHES, _PERCENTS)


class Mask:
    def __init__(self, values: Iterable[str]) -> None:
        self._pieces = {piece for value in values for piece in _pieces(value) if piece.strip()}

    def effort(self, length: int) -> int:
        """How many characters a search of so long a text reads."""
        return length * max(len(self._pieces), 1)

    def may_be_in(self, document: bytes) -> bool:
        """A look at JSON text, which is far quicker than a walk through its value."""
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
        """Within decoded JSON, so that no mask breaks the syntax."""
        if isinstance(value, dict):
            return {self.text(key): self.value(member) for key, member in value.items()}
        if isinstance(value, list):
            return [self.value(member) for member in value]
        if isinstance(value, str):
            return self.text(value)
        is_secret = type(value) is int and len(str(value)) >= _SHORT and str(value) in self._pieces
        return MASK if is_secret else value

    def _spans(self, text: str, layers: Sequence[_Escaping]) -> list[Span]:
        spans = [span for piece in self._pieces for span in _occurrences(piece, text)]
        for depth, layer in enumerate(layers, 1):
            if (plain := layer.undo(text)) != text:
                inner = self._spans(plain, layers[depth:])
                return spans + layer.trace(text, inner) if inner else spans
        return spans


def _occurrences(piece: str, text: str) -> Iterator[Span]:
    end = 0
    while (start := text.find(piece, end)) >= 0:
        end = start + len(piece)
        neighbours = text[max(start - 1, 0) : start] + text[end : end + 1]
        if (len(piece) < _SHORT or piece.isdigit()) and _WORD_CHARACTER.search(neighbours):
            end = start + 1
        else:
            yield start, end


def _pieces(value: str) -> set[str]:
    """The value, also with a form's spaces, and as cut into a log's lines."""
    if not value.strip():
        return set()
    lines = [line for line in value.splitlines() if len(line) > 16 and not line.startswith("-----")]
    return {value, value.strip(), value.replace(" ", "+"), *lines[:_MAX_LINES]}
