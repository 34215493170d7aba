"""Replaces a domain in one pass over an export. A search is the same pass without output."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from domains import MOVES, Hit, Move
from selu_kit import ToolError
from serialized import Value, damage_in, inner_damage, looks_serialized, read_field, tokens
from wxr import Element, Export, Place
from xmltext import Bytes, Write, encode, readable

DAMAGED = "damaged"
# A rewritten value and its original must fit into the manifest's memory limit together.
MAX_VALUE_MIB = 40
# Never rewritten, because the importer and feed readers use them as identifiers.
_KEPT_FIELDS = {"guid": "guid"} | dict.fromkeys(
    ["wp:meta_key", "wp:post_password", "wp:author_login", "dc:creator"], "key"
)
_KEPT_TOKENS = {"key": "key", "class": "key", "enum": "key", "custom": "opaque"}
# A serialized string inside other text, such as JSON. It is left alone, because that text's
# escapes make it impossible to correct the length.
_EMBEDDED = re.compile(rb'[{;]s:([0-9]{1,9}):\\*(?:"|&quot;)')
_EMBEDDED_END = re.compile(rb'(?:"|&quot;);')
_EXCERPT_BYTES = 60


class Finding(NamedTuple):
    place: Place
    outcome: str
    matches: int
    # The text around the first match; for a damaged value, what is wrong with it.
    detail: str


def sweep(export: Export, move: Move, write: Write = len) -> Iterator[Finding]:
    data, view = export.data, memoryview(export.data)
    written = searched = 0
    for field in export.fields():
        value = read_field(data, field.start, field.end)
        if value or move.pattern.search(data, searched, field.end):
            yield from _in_markup(export, move, field, searched)
            write(view[written : field.start])
            written = field.end
            editor = Editor(move)
            if value:
                editor.serialized_field(data, field, value, write)
            else:
                editor.text(data, field.start, field.end, write, _KEPT_FIELDS.get(field.name, ""))
            for outcome, matches in editor.matches.items():
                yield Finding(export.place(field), outcome, matches, editor.details[outcome])
        searched = field.end
        del value
    write(view[written:])


def _in_markup(export: Export, move: Move, field: Element, start: int) -> Iterator[Finding]:
    editor = Editor(move)
    editor.text(export.data, start, field.start, len, "markup")
    for outcome, matches in editor.matches.items():
        yield Finding(export.place(field), outcome, matches, editor.details[outcome])


class Editor:
    """Rewrites one field."""

    def __init__(self, move: Move) -> None:
        self._move = move
        self._output = bytearray()
        self.matches: Counter[str] = Counter()
        self.details: dict[str, str] = {}

    def text(self, data: Bytes, start: int, end: int, write: Write, keep: str = "") -> None:
        """A domain has no character that XML escapes, so this works on undecoded text too."""
        view, position = memoryview(data), start
        for hit in self._hits(data, start, end):
            outcome = keep or hit.outcome
            self.matches[outcome] += 1
            if outcome not in self.details:
                self.details[outcome] = _excerpt(data, start, end, hit)
            if outcome == MOVES:
                write(view[position : hit.start])
                write(hit.replacement)
                position = hit.end
        write(view[position:end])

    def serialized_field(self, data: Bytes, field: Element, value: Value, write: Write) -> None:
        size = len(value.data)
        if damage := value.damage or inner_damage(value.data, 0, size):
            self.matches[DAMAGED], self.details[DAMAGED] = 0, damage
        if keep := DAMAGED if value.damage else _KEPT_FIELDS.get(field.name, ""):
            self.text(value.data, 0, size, len, keep)
        elif self._move.pattern.search(value.data):
            self._serialized(value.data, 0, size, 1)
        if self.matches.get(MOVES):
            as_cdata = data.find(b"<![CDATA[", field.start, field.end) >= 0
            encode(self._output, write, as_cdata, value.line_end)
        else:
            write(memoryview(data)[field.start : field.end])
        self._output = bytearray()

    def _serialized(self, data: Bytes, start: int, end: int, layer: int) -> None:
        view, position = memoryview(data), start
        for kind, token_start, _, text_start, text_end in tokens(data, start, end):
            if not self._move.pattern.search(data, text_start, text_end):
                continue
            if kind != "string":
                self.text(data, text_start, text_end, len, _KEPT_TOKENS.get(kind, "key"))
                continue
            self._append(view[position:token_start])
            mark = len(self._output)
            if not looks_serialized(data, text_start, text_end):
                self.text(data, text_start, text_end, self._append)
            elif damage_in(data, text_start, text_end, layer):
                self.text(data, text_start, text_end, self._append, DAMAGED)
            else:
                self._serialized(data, text_start, text_end, layer + 1)
            self._output[mark:mark] = b's:%d:"' % (len(self._output) - mark)
            position = text_end
        self._append(view[position:end])

    def _append(self, piece: bytes | memoryview) -> None:
        if len(self._output) + len(piece) > MAX_VALUE_MIB * 2**20:
            raise ToolError(f"One serialized value would grow past {MAX_VALUE_MIB} MiB.")
        self._output += piece

    def _hits(self, data: Bytes, start: int, end: int) -> Iterator[Hit]:
        strings = _embedded_strings(data, start, end)
        first = last = start
        for hit in self._move.hits(data, start, end):
            while last <= hit.start:
                first, last = next(strings, (end, end))
            yield hit._replace(outcome="opaque") if first <= hit.start else hit


def _embedded_strings(data: Bytes, start: int, end: int) -> Iterator[tuple[int, int]]:
    while head := _EMBEDDED.search(data, start, end):
        tail = _EMBEDDED_END.search(data, head.end() + int(head[1]), end)
        if not tail:
            return
        yield head.end(), tail.start()
        start = tail.start()


def _excerpt(data: Bytes, start: int, end: int, hit: Hit) -> str:
    around = data[max(start, hit.start - _EXCERPT_BYTES) : min(end, hit.end + _EXCERPT_BYTES)]
    # The cut may have split a character.
    return readable(around.removeprefix(b"<![CDATA[").removesuffix(b"]]>")).strip("\ufffd")
