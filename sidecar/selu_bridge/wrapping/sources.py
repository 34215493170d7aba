"""Reads what people have in hand for an MCP server: a name, a command, a snippet or a file."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import json5
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from selu_bridge.core import names
from selu_bridge.core.errors import BridgeError
from selu_bridge.manifests.parsing.text_files import read_text
from selu_bridge.schemas.errors import dotted
from selu_bridge.wrapping.command_lines import from_command, from_package, runner_of, words_of
from selu_bridge.wrapping.server import REMOTE, Kind, Server
from selu_bridge.wrapping.server_json import ServerFile
from selu_bridge.wrapping.values import add_arguments

MAX_CHARACTERS = 64 * 1024
_TOO_LONG = f"The source is over {MAX_CHARACTERS:,} characters. Give only this server's part."
_SCHEME = re.compile(r"(uvx|npx|docker)://(.*)", re.IGNORECASE | re.DOTALL)
_LOCAL = re.compile(r"(uvx|npx)://([./~].*)", re.DOTALL)
# In the middle of a line, backticks are part of a value.
_FENCE = re.compile(r"(?:^```\w*|```\w*[ \r]*\n)(.*?)(?:```[ \r]*$|\Z)", re.DOTALL | re.MULTILINE)
_BLANKS = " \t\r\n\ufeff\u200b"
# Quotes without a colon after them are a command's.
_JSON_START = re.compile(r'\{|/[/*]|"[^"]*"\s*:')
# It has a tag, a digest or a registry.
_SURELY_AN_IMAGE = re.compile(r"\w[\w./-]*[:@]\w[\w.:/@-]*|(\w[\w-]*\.)+[a-z]{2,}/[\w./-]+")
_URL_KEYS = {"url", "serverUrl", "httpUrl"}


class _Entry(BaseModel):
    """One server of an `mcpServers` snippet."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    command: str = Field(min_length=1)
    args: list[str] = Field(default_factory=list)
    env: dict[str, str | bool | None] | None = None


def names_a_server(source: str) -> bool:
    """Whether a SOURCE of `install` is an MCP server, and not a package's folder or archive."""
    # Unlike Path's, this function takes any text for a path.
    if os.path.exists(source):  # noqa: PTH110
        return Path(source).is_file() and Path(source).suffix.lower() in (".json", ".jsonc", ".txt")
    text = _cleaned(source)
    is_named = _SCHEME.match(text) or _SURELY_AN_IMAGE.fullmatch(text)
    return bool(text == "-" or is_named or _JSON_START.match(text) or runner_of(text.split()))


def read_argument(source: str, wanted_id: str | None) -> Server:
    """Reads the operator's SOURCE, which may also name a file or a package on this machine."""
    if local := _LOCAL.fullmatch(source):
        path = Path(os.path.expanduser(local[2])).resolve()  # noqa: PTH111
        if not path.exists():
            raise BridgeError(f"Found no package at {path}.")
        name = re.split(r"-\d|\.t(ar\.)?gz$", path.name)[0]
        server = Server(cast(Kind, local[1]), f"./package/{path.name}", name, local=path)
        server.choose_id(wanted_id)
        return server
    if os.path.isfile(source) or re.fullmatch(r"[^\s:]+\.json", source):  # noqa: PTH113
        # A character takes up to four bytes.
        if (text := read_text(Path(source), 4 * MAX_CHARACTERS, any_encoding=True)) is None:
            raise BridgeError(_TOO_LONG)
        source = text
    return read_pasted(source, wanted_id)


def read_pasted(pasted: str, wanted_id: str | None) -> Server:
    """Opens no file. Its messages quote no value, since any of them may be a secret."""
    if len(pasted) > MAX_CHARACTERS:
        raise BridgeError(_TOO_LONG)
    _require_text(pasted)
    text, key = _cleaned(pasted), None
    if _JSON_START.match(text):
        key, server = _from_json(text, wanted_id)
    elif scheme := _SCHEME.match(text):
        package, *arguments = words_of(scheme[2])
        server = from_package(cast(Kind, scheme[1].lower()), package)
        add_arguments(server, arguments, is_typed=False)
    elif re.match(r"(https?|wss?)://", text, re.IGNORECASE):
        raise BridgeError(REMOTE)
    elif len(words := words_of(text)) > 1:
        server = from_command(words, {})
    else:
        server = from_package("docker", words[0])
    server.choose_id(wanted_id, key)
    return server


def _cleaned(text: str) -> str:
    """Without the code fence, the prompt and the odd blanks that come along from a web page."""
    plain = text.replace("\xa0", " ").strip(_BLANKS)
    fenced = _FENCE.search(plain)
    return (fenced[1].strip(_BLANKS) if fenced else plain).removeprefix("$ ")


def _require_text(value: object) -> None:
    """No process can be given a null byte, and no file can hold half of a character."""
    written = json.dumps(value, ensure_ascii=False).replace("\\\\", "")
    if re.search(r"\\u0000|[\ud800-\udfff]", written):
        raise BridgeError("The source has a null byte or a broken character. Copy it again.")


def _parsed(text: str) -> Any:
    """A fraction stays as it is written, since 3.10 is another version than 3.1."""
    with suppress(ValueError):
        return json.loads(text, parse_float=str)
    # Much slower. READMEs have comments and trailing commas, and often lack the outer braces.
    return json5.loads(f"{{{text}\n}}" if text.startswith('"') else text, parse_float=str)


def _from_json(text: str, wanted_id: str | None) -> tuple[str | None, Server]:
    """Returns the server, and its key in a snippet."""
    try:
        _require_text(document := _parsed(text))
    except (ValueError, RecursionError) as error:
        place = re.search(r":(\d+) .* column (\d+)", str(error))
        where = f" at line {place[1]}, column {place[2]}" if place else ""
        raise BridgeError(f"The JSON cannot be read{where}. Was all of it copied?") from None
    try:
        match document:
            case {"server": {"packages": _} | {"remotes": _} as file} | (
                {"packages": _} | {"remotes": _} as file
            ):
                return None, ServerFile.model_validate(file).server()
        key, entry = _choose(_entries_in(document, ""), wanted_id)
        if "command" not in entry:
            raise BridgeError(REMOTE)
        return key, _from_entry(_Entry.model_validate(entry))
    except ValidationError as error:
        first = error.errors()[0]
        raise BridgeError(f"In the JSON, {dotted(first['loc'])}: {first['msg']}.") from None


def _entries_in(document: Any, key: str) -> dict[str, dict[str, Any]]:
    """Finds the servers under whichever keys a client keeps them."""
    if not isinstance(document, dict):
        return {}
    if "command" in document or _URL_KEYS & document.keys():
        return {key: document}
    return {k: v for name, part in document.items() for k, v in _entries_in(part, name).items()}


def _choose(entries: dict[str, Any], wanted_id: str | None) -> tuple[str, dict[str, Any]]:
    wanted = names.slug(wanted_id or "")
    chosen = [key for key in entries if len(entries) == 1 or names.slug(key) == wanted]
    if chosen:
        return chosen[0], entries[chosen[0]]
    if entries:
        raise BridgeError(
            f"The snippet has several servers: {', '.join(entries)}. Give one of these as the id."
        )
    raise BridgeError("The JSON is neither a server.json nor a snippet with a server's command.")


def _from_entry(entry: _Entry) -> Server:
    variables = {
        name: str(value).lower() if isinstance(value, bool) else value
        for name, value in (entry.env or {}).items()
    }
    is_program = runner_of([entry.command, *entry.args])
    return from_command(
        [*([entry.command] if is_program else words_of(entry.command)), *entry.args], variables
    )
