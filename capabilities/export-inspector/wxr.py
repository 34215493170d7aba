"""Finds the fields of a WordPress export, as positions in its bytes.

An XML library cannot be used: it refuses the control characters and invalid bytes that WordPress
exports, and can't write back what it read byte for byte.
"""

import codecs
import json
import mmap
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, NoReturn

from selu_kit import ToolError
from xmltext import Bytes, decode, readable

_MARKUP = re.compile(
    rb"""<(?: (/?)([A-Za-z_][\w:.-]{0,200}+) ((?:[^<>"']++|"[^<"]*+"|'[^<']*+')*+) >
           | (!\[CDATA\[|!--|\?|!(?i:DOCTYPE|ENTITY)) )""",
    re.VERBOSE,
)
_CLOSERS = {b"![CDATA[": b"]]>", b"!--": b"-->", b"?": b"?>"}
_MAX_DEPTH = 32
_MAX_WAITING = 1000
_LABEL_BYTES = 300
_OWNERS = {
    "item": ("post", "wp:post_id", "title"),
    "wp:comment": ("comment", "wp:comment_id", "wp:comment_author"),
    "wp:category": ("term", "wp:term_id", "wp:cat_name"),
    "wp:tag": ("term", "wp:term_id", "wp:tag_name"),
    "wp:term": ("term", "wp:term_id", "wp:term_name"),
    "wp:author": ("author", "wp:author_id", "wp:author_login"),
    "channel": ("site", "", "title"),
}
_ARCHIVES = (b"\x1f\x8b", b"PK\x03\x04")
_DECLARED_ENCODING = re.compile(r"""\A(\s*<\?xml[^>]*encoding=["'])[\w-]+""")
_HOW_TO_EXPORT = "WordPress makes one under Tools > Export."


@dataclass(slots=True)
class Element:
    """`start` and `end` enclose its content. A field is an element with no others inside."""

    name: str
    parent: "Element | None"
    start: int
    end: int = 0
    fields: dict[str, tuple[int, int]] = field(default_factory=dict)
    is_field: bool = True


class Place(NamedTuple):
    """The post, comment, term or author that a field belongs to, and the field's name."""

    owner: str
    id: str
    title: str
    field: str
    meta_key: str


def restore_utf8(path: Path) -> None:
    """Converts a file from UTF-16 or UTF-32, because serialized lengths count UTF-8 bytes."""
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
        if encoding.startswith("utf-8"):
            return
        file.seek(0)
        pieces = codecs.iterdecode(iter(lambda: file.read(2**20), b""), encoding)
        # The old content stays readable through the open file, while a new file takes its name.
        path.unlink()
        with path.open("w", encoding="utf-8", newline="") as copy:
            try:
                copy.write(_DECLARED_ENCODING.sub(r"\1UTF-8", next(pieces, "")))
                copy.writelines(pieces)
            except UnicodeError:
                message = f"The file is no text, or damaged {encoding.upper()}. {_HOW_TO_EXPORT}"
                raise ToolError(message) from None


class Export:
    def __init__(self, path: Path) -> None:
        if not path.stat().st_size:
            raise ToolError(f"The file is empty, so it is no export. {_HOW_TO_EXPORT}")
        with path.open("rb") as file:
            # Mapped, so that the kernel reads it as needed and drops it when memory is short.
            self.data: Bytes = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        if self.data[:4].startswith(_ARCHIVES):
            raise ToolError("The file is an archive. Unpack it and attach the XML file inside.")
        if self.data.find(b"<wp:wxr_version") < 0:
            raise ToolError(
                f"The file is no WordPress export: it has no wp:wxr_version. {_HOW_TO_EXPORT}"
            )

    def fields(self, on_record: Callable[[Element], None] | None = None) -> Iterator[Element]:
        """Yields the fields in order, each after its siblings are read, so that `place` works.

        `on_record` is called at the end of each element that has others inside.
        """
        current: Element | None = None
        waiting: list[Element] = []
        depth = 0
        for tag in self._tags():
            name = tag[2].decode()
            # PHP's warnings may come before the export.
            if current is None and (name != "rss" or tag[1]):
                continue
            if not tag[1]:
                if current:
                    current.is_field = False
                current, depth = Element(name, current, tag.end()), depth + 1
                if depth > _MAX_DEPTH:
                    self._refuse(tag.start(), f"elements are nested more than {_MAX_DEPTH} deep")
                if self.data[tag.end() - 2] != ord("/"):
                    continue
            if current is None or current.name != name:
                self._refuse(tag.start(), f"</{name}> does not close <{current and current.name}>")
            closed, current, depth = current, current.parent, depth - 1
            closed.end = max(closed.start, tag.start())
            if current and closed.is_field:
                waiting.append(closed)
                if len(current.fields) < _MAX_WAITING:
                    current.fields.setdefault(name, (closed.start, closed.end))
            if on_record and not closed.is_field:
                on_record(closed)
            if not closed.is_field or len(waiting) > _MAX_WAITING:
                yield from waiting
                waiting.clear()
            if current is None:
                if self.data.find(b"<wp:wxr_version", tag.end()) >= 0:
                    self._refuse(tag.end(), "a second export follows the first")
                return
        self._refuse(len(self.data), "it ends before </rss>, so it was cut off")

    def text(self, parent: Element | None, name: str) -> str:
        """Returns the start of the text in the parent's first field of that name."""
        start, end = parent.fields.get(name, (0, 0)) if parent else (0, 0)
        return self.label(start, end)

    def label(self, start: int, end: int) -> str:
        text = decode(self.data, start, min(end, start + 4 * _LABEL_BYTES))
        return readable(text.strip()[:_LABEL_BYTES])

    def place(self, element: Element) -> Place:
        owner = element.parent
        while owner and owner.name not in _OWNERS:
            owner = owner.parent
        kind, id_name, title_name = _OWNERS[owner.name if owner else "channel"]
        key = self.text(element.parent, "wp:meta_key")
        return Place(
            kind, self.text(owner, id_name), self.text(owner, title_name), element.name, key
        )

    def _tags(self) -> Iterator[re.Match[bytes]]:
        position = 0
        while found := _MARKUP.search(self.data, position):
            position = found.end()
            if not found[4]:
                yield found
            elif closer := _CLOSERS.get(found[4]):
                position = self.data.find(closer, position)
                if position < 0:
                    self._refuse(found.start(), f"<{found[4].decode()} never ends: it was cut off")
            else:
                self._refuse(found.start(), "it has a DTD, which WordPress never writes")

    def _refuse(self, position: int, fault: str) -> NoReturn:
        line = 1 + sum(1 for _ in re.compile(rb"\n").finditer(self.data, 0, position))
        raise ToolError(f"The export can't be read at line {line}: {fault}. Export it again.")
