"""Splits PHP-serialized bytes into tokens. Unserializing them instead could lose data."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xmltext import Bytes, decode

# The most levels of serialized values inside serialized strings.
MAX_LAYERS = 16
# PHP's own default limit.
_MAX_DEPTH = 4096
_SPACE = rb"[ \t\n\r\x0b]*+"
_START = rb'(?:a:[0-9]+:\{|[sOCE]:[0-9]+:\\*(?:"|&quot;|&\#0*34;))'
_SCALAR = rb"""N; | b:[01]; | i:[+-]?[0-9]+;
    | d:(?:NAN|-?INF|[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]+)(?:[eE][+-]?[0-9]+)?);"""
# Looser than WordPress's is_serialized(), so that a value that was cut off counts as damaged.
_LOOKS = re.compile(rb"%b(?:%b|(?:%b)%b\Z)" % (_SPACE, _START, _SCALAR, _SPACE), re.VERBOSE)
_LOOKS_IN_XML = re.compile(rb"%b(?:<!\[CDATA\[%b)?(?:N;|[asOCEbid]:)" % (_SPACE, _SPACE))
_SKIP_SPACE = re.compile(_SPACE)
_TOKEN = re.compile(
    rb'([sEOC]):([0-9]{1,18}):" | a:([0-9]{1,18}):\{ | [Rr]:([0-9]{1,18}); | ' + _SCALAR, re.VERBOSE
)
_CLASS_NAME = re.compile(rb"[\w\\\x80-\xff]+")
_AFTER_CLASS = re.compile(rb'":([0-9]{1,18}):\{')


class DamageError(Exception):
    """PHP could not unserialize this."""


class Token(NamedTuple):
    """A `key`, `string`, `enum`, `class` name, `custom` payload or `reference`, and its text."""

    kind: str
    start: int
    end: int
    text_start: int
    text_end: int


class Value(NamedTuple):
    data: bytearray
    line_end: bytes
    damage: str


def looks_serialized(data: Bytes, start: int, end: int) -> bool:
    return bool(_LOOKS.match(data, start, end))


def read_field(data: Bytes, start: int, end: int) -> Value | None:
    """Returns an XML field's value if it is serialized, or else None."""
    if not _LOOKS_IN_XML.match(data, start, end):
        return None
    value = decode(data, start, end)
    if not looks_serialized(value, 0, len(value)):
        return None
    damage = damage_in(value, 0, len(value))
    has_returns = data.find(b"\r", start, end) >= 0
    if not (damage and has_returns):
        return Value(value, b"\r\n" if has_returns else b"\n", damage)
    # The lengths are wrong without the carriage returns, so try them as part of the value.
    del value
    value = decode(data, start, end, keep_returns=True)
    return Value(value, b"\n", damage_in(value, 0, len(value)))


def damage_in(data: Bytes, start: int, end: int, layer: int = 0) -> str:
    """Returns what is wrong with the value, or "". Does not look inside its strings."""
    if layer >= MAX_LAYERS:
        return f"it was serialized more than {MAX_LAYERS} times over"
    try:
        for _ in tokens(data, start, end):
            pass
    except DamageError as error:
        return str(error)
    return ""


def inner_damage(data: Bytes, start: int, end: int, layer: int = 1) -> str:
    """Returns what is wrong with a serialized value in one of this value's strings, or ""."""
    for kind, _, _, *text in tokens(data, start, end):
        if kind == "string" and looks_serialized(data, *text):
            if damage := damage_in(data, text[0], text[1], layer):
                return f"in a string that is itself serialized, {damage}"
            if damage := inner_damage(data, text[0], text[1], layer + 1):
                return damage
    return ""


def tokens(data: Bytes, start: int, end: int) -> Iterator[Token]:
    # For each open array or object, how many keys and values are still to come.
    remaining = [1]
    position, values = _after_space(data, start, end), 0
    while remaining != [0]:
        at = position - start
        if not remaining[-1]:
            if position >= end or data[position] != ord("}"):
                raise DamageError(f"an array does not end at byte {at}, as its count says")
            remaining.pop()
            position += 1
            continue
        is_key = remaining[-1] % 2 == 0
        remaining[-1] -= 1
        found = _TOKEN.match(data, position, end)
        if not found or (is_key and data[position] not in b"si"):
            raise DamageError(f"a {'key' if is_key else 'value'} is missing at byte {at}")
        values += not is_key and data[position] != ord("R")
        position = found.end()
        if found[1]:
            token, members = _with_length(data, found, end, is_key, at)
            yield token
            position = token.end
            if token.kind == "class":
                remaining.append(2 * members)
        elif found[3]:
            remaining.append(2 * int(found[3]))
        elif found[4]:
            if not 0 < int(found[4]) <= values:
                raise DamageError(f"the reference at byte {at} points to nothing")
            yield Token("reference", *found.span(), *found.span(4))
        if len(remaining) > _MAX_DEPTH + 1:
            raise DamageError(f"it is nested more than {_MAX_DEPTH} deep")
    if _after_space(data, position, end) != end:
        raise DamageError(f"it goes on after its end at byte {position - start}")


def _with_length(
    data: Bytes, head: re.Match[bytes], end: int, is_key: bool, at: int
) -> tuple[Token, int]:
    letter, length = head[1], int(head[2])
    start, close = head.start(), head.end() + length
    if letter in b"sE":
        if close + 2 <= end and data[close : close + 2] == b'";':
            kind = "enum" if letter == b"E" else "key" if is_key else "string"
            return Token(kind, start, close + 2, head.end(), close), 0
    elif body := _AFTER_CLASS.match(data, close, end):
        if not _CLASS_NAME.fullmatch(data, head.end(), close):
            raise DamageError(f"the object at byte {at} has a name that no class can have")
        if letter == b"O":
            return Token("class", start, body.end(), head.end(), close), int(body[1])
        length = int(body[1])
        close = body.end() + length
        if close < end and data[close] == ord("}"):
            return Token("custom", start, close + 1, body.end(), close), 0
    raise DamageError(f"the string at byte {at} is not {length} bytes long, as it says")


def _after_space(data: Bytes, start: int, end: int) -> int:
    space = _SKIP_SPACE.match(data, start, end)
    return space.end() if space else start
