"""Turns the answer to `tools/call` into a tool's result and its files."""

import base64
import json
import mimetypes
import re
from collections.abc import Sequence
from contextlib import suppress
from posixpath import basename
from urllib.parse import unquote

from selu_bridge.core import jsontext
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.core.limits import Limits
from selu_bridge.protocols.base import MAX_FILES, REMOTE_ID, Reply, RequestFailedError
from selu_bridge.protocols.mcp.definitions import text_in
from selu_bridge.protocols.results import check_depth

# Of its own, so that a name has the same type on every machine and no file is read for it.
_TYPES = mimetypes.MimeTypes()
_OFFICE = "application/vnd.openxmlformats-officedocument"
_TYPES.add_type(f"{_OFFICE}.spreadsheetml.sheet", ".xlsx")
_TYPES.add_type(f"{_OFFICE}.wordprocessingml.document", ".docx")
_TYPES.add_type(f"{_OFFICE}.presentationml.presentation", ".pptx")
# MCP marks a crash like a refusal. Python's SDK gives a reason only for a refusal, and some
# servers send a stack trace.
_CRASH = re.compile(r"Error executing tool [^\s:]+\Z|(?s:.*)Traceback \(most recent call last\)")
_ASKS = (
    "The tool asked a question before it would go on, and nobody can be asked during a call. "
    "If it has a parameter for the answer, give it there."
)


class Content:
    """The texts and the files in one answer."""

    def __init__(self, answer: JsonObject) -> None:
        if answer.get("resultType") == "input_required":
            raise RequestFailedError(_ASKS, "maybe")
        self._answer = answer
        self._texts: list[str] = []
        # Name, type and bytes.
        self._files: list[tuple[str, str, bytes]] = []
        blocks = answer.get("content")
        try:
            for block in blocks if isinstance(blocks, list) else []:
                self._add(block)
        except ValueError as error:
            message = f"The tool ran, but a file in its answer cannot be read: {error}."
            raise RequestFailedError(message, "yes") from error

    def _add(self, block: object) -> None:
        match block:
            case {"type": "text", "text": str(text)}:
                self._texts.append(text)
            case {"type": "image" | "audio" as kind, "data": str(data), **rest}:
                self._add_file(str(kind), rest.get("mimeType"), _decoded(data))
            case {"type": "resource", "resource": {"blob": str(data), **rest}}:
                self._add_file(_name_in(rest), rest.get("mimeType"), _decoded(data))
            case {"type": "resource", "resource": {"text": str(text), **rest}}:
                # An agent cannot open a file, so it gets the text too.
                self._texts.append(text)
                encoded = text.encode(errors="replace")
                self._add_file(_name_in(rest), rest.get("mimeType") or "text/plain", encoded)
            case {"type": "resource_link", "uri": str(uri), **rest}:
                self._texts.append(f"{text_in(rest.get('name')) or 'Link'}: {uri}")

    def _add_file(self, name: str, mime_type: object, data: bytes) -> None:
        kind = text_in(mime_type)
        suffix = "" if "." in name else _TYPES.guess_extension(kind) or ""
        self._files.append((name + suffix, kind, data))

    def reply(self, is_wrapped: bool, written: Sequence[tuple[str, int]], limits: Limits) -> Reply:
        """`written` has the path and size of each file that has changed in the server's folder."""
        if self._answer.get("isError") is True:
            error = "\n".join(self._texts).strip() or "The tool failed without a reason."
            return Reply(b"", error, has_crashed=bool(_CRASH.match(error)))
        value = self._value(is_wrapped)
        # Before it is encoded, which recurses.
        check_depth(value, limits)
        inline = {f"/{number}": data for number, (*_, data) in enumerate(self._files)}
        found = [
            (f"/{n}", name, kind, len(data)) for n, (name, kind, data) in enumerate(self._files)
        ]
        found += [(path, basename(path), "", size) for path, size in written]
        artifacts: list[JsonObject] = []
        left_out = []
        for key, name, kind, size in (one for one in found if one[-1]):
            if size > limits.max_file_bytes:
                left_out.append(f"{name} is over {limits.describe('max_file_bytes', 'bytes')}.")
            elif len(artifacts) == MAX_FILES:
                left_out.append(f"One result holds at most {MAX_FILES} files.")
                break
            else:
                kind = kind or _TYPES.guess_type(f"/{name}")[0] or ""
                artifacts.append({REMOTE_ID: key, "filename": name, "mime_type": kind})
        files = {"artifacts": artifacts} | ({"files_left_out": left_out} if left_out else {})
        if artifacts or left_out:
            has_room = isinstance(value, dict) and files.keys().isdisjoint(value)
            value = (value if has_room and isinstance(value, dict) else {"content": value}) | files
        return Reply(jsontext.encode_result(value), "", inline)

    def _value(self, is_wrapped: bool) -> object:
        match self._answer.get("structuredContent"):
            case {"result": value} if is_wrapped:
                return value
            case None:
                text = "\n".join(self._texts)
            case value:
                return value
        # A server without structured results sends its JSON as text. "42" stays text.
        if text.lstrip().startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                return json.loads(text, parse_constant=str)
        return text if self._texts else None


def _decoded(data: str) -> bytes:
    """Reads base64 in either alphabet, also in lines, unpadded or as a `data:` address."""
    text = data.rpartition(";base64,")[2] if data.startswith("data:") else data
    digits = text.encode("ascii").translate(bytes.maketrans(b"-_", b"+/"), delete=b" \t\r\n")
    # Without `validate`, a wrong character would be skipped, and the file silently damaged.
    return base64.b64decode(digits + b"=" * (-len(digits) % 4), validate=True)


def _name_in(resource: dict[object, object]) -> str:
    return unquote(basename(text_in(resource.get("uri")).partition("?")[0])) or "resource"
