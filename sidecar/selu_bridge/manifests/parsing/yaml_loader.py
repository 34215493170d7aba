"""Parses a YAML file into JSON values, and records the line of each.

Plain scalars follow YAML 1.2, as they do in Selu: `no`, `on`, `2026-01-01` and `09:00` are text.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from selu_bridge.core.jsontext import depth
from selu_bridge.core.limits import Limits, variable
from selu_bridge.core.yaml_scalars import plain_value
from selu_bridge.manifests.parsing.problems import LineIndex, ManifestError
from selu_bridge.manifests.parsing.text_files import file_error, read_text
from selu_bridge.schemas.errors import Location

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
# A no-break space in the indentation or after a key, as in text copied from a web page.
_PASTED_SPACE = re.compile(r"[ -]*+([\w-]*+:)?\xa0")
_PASTED_ADVICE = "Replace the no-break spaces in this line with plain ones."
# Aliases may nest this many times deeper than the text, which recursive readers still survive.
_ALIAS_DEPTH_FACTOR = 3


class YamlFile(LineIndex):
    """A parsed YAML file, with its content in `data`. Raises ManifestError if it is invalid."""

    def __init__(self, file: Path, limits: Limits, *, any_encoding: bool = False) -> None:
        super().__init__(file)
        self._limits = limits
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._size = 0
        self.data = self._read(any_encoding)

    def _error(self, line: int, message: str) -> ManifestError:
        return file_error(self.file, message, line)

    def _read(self, any_encoding: bool) -> Any:
        text = read_text(self.file, self._limits.max_manifest_bytes, any_encoding=any_encoding)
        if text is None:
            raise self._too_large(1)
        try:
            return self._document(yaml.parse(text, _LOADER))
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error, text) from error
        except yaml.reader.ReaderError as error:
            line = text.encode().count(b"\n", 0, error.position) + 1
            raise self._error(line, "Remove the control character in this line.") from error

    def _syntax_error(self, error: yaml.MarkedYAMLError, text: str) -> ManifestError:
        index = error.problem_mark.line if error.problem_mark else 0
        if "nesting depth" in str(error.problem):
            return self._too_deep(index + 1)
        began = error.context_mark.line if error.context_mark else index
        context = f" ({error.context} that began in line {began + 1})" if began != index else ""
        lines = text.split("\n")
        if "".join(lines[index : index + 1]).startswith("```"):
            return self._error(index + 1, "Remove the ``` lines. They are Markdown, not YAML.")
        for number, line in enumerate(lines[: index + 1], 1):
            if _PASTED_SPACE.match(line):
                return self._error(number, _PASTED_ADVICE)
        has_tab = "\t" in "".join(lines[index : index + 1])
        advice = (
            "Indent with spaces, not tabs."
            if has_tab
            else "Check the indentation and brackets, and quote text that holds ': ' or ' #'."
        )
        return self._error(index + 1, f"Invalid YAML: {error.problem}{context}. {advice}")

    def _too_deep(self, line: int) -> ManifestError:
        return self._error(line, f"Nest no deeper than {self._limits.max_json_depth} levels.")

    def _too_large(self, line: int) -> ManifestError:
        return self._error(
            line,
            f"The file, with its aliases written out, is over {self._limits.max_manifest_bytes:,} "
            f"bytes. Shorten it, or raise {variable('max_manifest_bytes')}.",
        )

    def _document(self, events: Iterator[Any]) -> Any:
        documents: list[Any] = []
        for event in events:
            if isinstance(event, yaml.DocumentStartEvent):
                value = self._value(next(events), events, (), 0)
                if value is not None and documents:
                    raise self._error(_line_of(event), "Remove this second YAML document.")
                documents += [] if value is None else [value]
        return documents[0] if documents else None

    def _value(self, event: Any, events: Iterator[Any], at: Location, inherited_line: int) -> Any:
        """Reads one value. Its line is stored only if it is not inherited, to save memory."""
        line = _line_of(event)
        if line != inherited_line:
            inherited_line = self._lines.setdefault(at, line)
        if len(at) > self._limits.max_json_depth:
            raise self._too_deep(line)
        before = self._size
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(line, f"Define the anchor &{event.anchor} before this line.")
            value, size = self._anchors[event.anchor]
            self._add_size(size, line)
            if len(at) + depth(value) > _ALIAS_DEPTH_FACTOR * self._limits.max_json_depth:
                raise self._too_deep(line)
            return value
        self._add_size(1, line)
        if isinstance(event, yaml.ScalarEvent):
            self._add_size(len(event.value), line)
            value = plain_value(event.value) if event.implicit[0] else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = []
            while not isinstance(item := next(events), yaml.SequenceEndEvent):
                value.append(self._value(item, events, (*at, len(value)), inherited_line))
        else:
            value = self._mapping(events, at)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._size - before)
        return value

    def _add_size(self, size: int, line: int) -> None:
        self._size += size
        if self._size > self._limits.max_manifest_bytes:
            raise self._too_large(line)

    def _mapping(self, events: Iterator[Any], at: Location) -> dict[str, Any]:
        own: dict[str, Any] = {}
        while not isinstance(key := next(events), yaml.MappingEndEvent):
            line = _line_of(key)
            if not isinstance(key, yaml.ScalarEvent):
                raise self._error(line, "A key must be plain text.")
            if key.implicit[0] and _PASTED_SPACE.match(key.value):
                raise self._error(line, _PASTED_ADVICE)
            here = (*at, key.value)
            if key.value in own:
                first = self._lines[here]
                raise self._error(line, f"{key.value} is already set in line {first}. Keep one.")
            self._lines[here] = line
            self._add_size(len(key.value), line)
            own[key.value] = self._value(next(events), events, here, line)
        merged = own.pop("<<", [])
        inherited: dict[str, Any] = {}
        for base in reversed(merged) if isinstance(merged, list) else [merged]:
            if not isinstance(base, dict):
                raise self._error(self._lines[(*at, "<<")], "Only mappings can be merged with <<.")
            inherited |= base
        return inherited | own


def _line_of(event: Any) -> int:
    return int(event.start_mark.line) + 1
