"""Finds a domain in text, decides whether each match is replaced, and builds the replacement."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from selu_kit import ToolError
from xmltext import Bytes

MOVES = "moves"
_HOST = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*")
# A two-byte UTF-8 character counts as a letter of a name. A three-byte one does not: it is a
# quotation mark, or from a script that puts no space before a domain.
_LETTER = rb"(?:[a-z0-9]|[\xc3-\xdf][\x80-\xbf])"
_SLASH = rb"(?:\\*/|%(?:25)*2f|\\+u002f|&\#x2f;|&\#0*47;)"
_NAME_GOES_ON = rb"(?!(?:\.|[-_]{1,9})?%b|@|%%40)" % _LETTER
# Patterns for the text just before a match. The first that fits gives the outcome. None means that
# the match is only the end of a longer name.
_BEFORE = [
    (re.compile(pattern + rb"\Z", re.IGNORECASE), outcome)
    for pattern, outcome in [
        (rb"//[^\s/@:\"'<>]+:[^\s/@\"'<>]+@", MOVES),
        (rb"(?:[\w+-]|[\x80-\xbf])(?:@|%40|&\#0*64;)", "email"),
        (_SLASH * 2, MOVES),
        (_SLASH, "path"),
        (rb"(?:%(?:25)*[0-7][0-9a-f]|\\[nrt]|\\u(?:00[0-7ab][0-9a-f]|[2-9][0-9a-f]{3}))", MOVES),
        (_LETTER + rb"\.", "subdomain"),
        (_LETTER + rb"[-_]*", None),
    ]
]
_SUBDOMAINS = re.compile(rb"(?:[a-z0-9_-]+\.)+\Z", re.IGNORECASE)
_CONTEXT_BYTES = 80


class Hit(NamedTuple):
    start: int
    end: int
    # MOVES if it is replaced, or else the reason why not.
    outcome: str
    replacement: bytes


class Domain(NamedTuple):
    host: str
    port: str

    @classmethod
    def parse(cls, text: str) -> "Domain":
        host, colon, port = text.strip().partition(":")
        try:
            host = host.removesuffix(".").encode("idna").decode().lower()
        except UnicodeError:
            host = ""
        if not _HOST.fullmatch(host) or (colon and not re.fullmatch("[0-9]{1,5}", port)):
            raise ToolError(
                f"{text!r} is not a domain. Write it as old.example or localhost:8080, with no "
                "scheme or path."
            )
        return cls(host, port)

    @property
    def spellings(self) -> set[str]:
        try:
            unicode = self.host.encode().decode("idna")
        except UnicodeError:
            unicode = self.host
        return {self.host, unicode, json.dumps(unicode)[1:-1]}


class Move:
    def __init__(
        self, old: Domain, new: Domain, subdomains: bool = False, emails: bool = False
    ) -> None:
        self._new = new
        self._drops_port = bool(old.port or new.port)
        self._subdomains, self._emails = subdomains, emails
        names = b"|".join(re.escape(name.encode()) for name in sorted(old.spellings))
        port = rb"(?:(:|%%3a)%b(?![0-9]))" % (old.port.encode() or rb"[0-9]{1,5}")
        self.pattern = re.compile(
            rb"(?:%b)%b%b%b" % (names, _NAME_GOES_ON, port, b"" if old.port else b"?"),
            re.IGNORECASE,
        )

    def hits(self, data: Bytes, start: int, end: int) -> Iterator[Hit]:
        for found in self.pattern.finditer(data, start, end):
            before = bytes(data[max(start, found.start() - _CONTEXT_BYTES) : found.start()])
            outcome = _judge(before)
            if outcome == "subdomain" and self._subdomains:
                outcome = _judge(_SUBDOMAINS.sub(b"", before)) or MOVES
                outcome = MOVES if outcome == "subdomain" else outcome
            replacement = self._new.host.encode()
            if outcome == "email" and self._emails:
                outcome = MOVES
            elif self._new.port:
                replacement += bytes(found[1] or b":") + self._new.port.encode()
            keeps_port = found[1] and not self._drops_port
            if outcome:
                stop = found.start(1) if keeps_port else found.end()
                yield Hit(found.start(), stop, outcome, replacement)


def _judge(before: bytes) -> str | None:
    if before.endswith((b"://", b":\\/\\/")):
        return MOVES
    return next((outcome for pattern, outcome in _BEFORE if pattern.search(before)), MOVES)
