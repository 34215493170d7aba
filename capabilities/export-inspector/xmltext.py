"""Decodes and encodes an element's CDATA and entities. The character encoding is unchanged."""

import mmap
import re
from collections.abc import Callable, Iterator

Bytes = bytes | bytearray | mmap.mmap
Write = Callable[[bytes | memoryview], object]

_SPECIAL = re.compile(rb"<!\[CDATA\[|<!--|&(?:#([0-9]{1,7})|#x([0-9a-fA-F]{1,6})|([a-z]{2,4}));")
_ENTITIES = {b"lt": b"<", b"gt": b">", b"amp": b"&", b"quot": b'"', b"apos": b"'"}
_LINE_END = re.compile(rb"\r\n?")
# An XML parser drops a bare carriage return, and the string's length would then be wrong.
_IN_CDATA = {b"]]>": b"]]]]><![CDATA[>", b"\r": b"]]>&#13;<![CDATA["}
_IN_TEXT = {b"&": b"&amp;", b"<": b"&lt;", b">": b"&gt;", b"\r": b"&#13;"}


def decode(data: Bytes, start: int, end: int, keep_returns: bool = False) -> bytearray:
    """Line ends become \\n, as in any XML parser, unless `keep_returns` is set."""
    value, view = bytearray(), memoryview(data)
    for piece in _pieces(data, start, end):
        if isinstance(piece, bytes):
            value += piece
            continue
        position, stop = piece
        for line_end in () if keep_returns else _LINE_END.finditer(data, position, stop):
            value += view[position : line_end.start()]
            value += b"\n"
            position = line_end.end()
        value += view[position:stop]
    return value


def _pieces(data: Bytes, start: int, end: int) -> Iterator[tuple[int, int] | bytes]:
    while found := _SPECIAL.search(data, start, end):
        yield start, found.start()
        start = found.end()
        if found.lastindex:
            yield _character(found)
            continue
        is_comment = found[0] == b"<!--"
        close = data.find(b"-->" if is_comment else b"]]>", start, end)
        close = end if close < 0 else close
        if not is_comment:
            yield start, close
        start = min(close + 3, end)
    yield start, end


def _character(reference: re.Match[bytes]) -> bytes:
    """Only XML's own five entities are known. Any other stays as it is written."""
    if reference[3]:
        return _ENTITIES.get(bytes(reference[3]), bytes(reference[0]))
    try:
        return chr(int(reference[1]) if reference[1] else int(reference[2], 16)).encode()
    except ValueError:
        return bytes(reference[0])


def encode(value: bytearray, write: Write, as_cdata: bool, line_end: bytes) -> None:
    escapes = (_IN_CDATA if as_cdata else _IN_TEXT) | {b"\n": line_end}
    view, position = memoryview(value), 0
    write(b"<![CDATA[" if as_cdata else b"")
    for found in re.finditer(b"|".join(map(re.escape, escapes)), value):
        write(view[position : found.start()])
        write(escapes[bytes(found[0])])
        position = found.end()
    write(view[position:])
    write(b"]]>" if as_cdata else b"")


def readable(value: bytes | bytearray) -> str:
    return value.decode(errors="replace")
