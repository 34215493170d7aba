"""Reads which images a Dockerfile needs, and rewrites it for offline and legacy builds."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import takewhile

_DIRECTIVE = re.compile(r"#!.*|\s*(#|//)\s*\w+\s*=.+")
_ESCAPE = re.compile(r"\s*#\s*escape\s*=\s*[`\\]\s*", re.IGNORECASE)
_HEREDOC = re.compile(r"(?<!\S)\d*<<-?([\"']?)(\w+)\1")
_FLAGS = re.compile(r"((?:--\S+\s*)*)(.*)", re.DOTALL)
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)(?::?([-+])([^{}]*))?\})")
_ASSIGNMENT = re.compile(r"""(\w+)(?:=((?:"[^"]*"|'[^']*'|\S)*))?""")
_CACHE_MOUNT = re.compile(r"--mount=(\S*,)?type=cache(,\S*)?")
_OWN_PLATFORM = re.compile(r"--platform=\$\{?(BUILD|TARGET)PLATFORM\}?")


@dataclass(frozen=True)
class Instruction:
    """One instruction, such as `COPY --from=x a b`, with the lines that it spans."""

    word: str
    flags: list[str]
    rest: str
    lines: range

    @classmethod
    def parse(cls, text: str, lines: range = range(0)) -> "Instruction":
        word, arguments = [*text.split(None, 1), "", ""][:2]
        [(flags, rest), *_] = _FLAGS.findall(arguments)
        return cls(word.upper(), flags.split(), rest.strip(), lines)

    @property
    def copies_from(self) -> list[str]:
        """The stages or images that COPY --from or a mount names."""
        flags = (_unquoted(flag) for flag in self.flags)
        return [name for flag in flags for name in re.findall(r"(?i)[-=,]from=([^,]+)", flag)]


@dataclass(frozen=True)
class RequiredImage:
    """An image that a line of a Dockerfile refers to."""

    image: str
    line: int
    platform: str | None = None


class Dockerfile:
    """A Dockerfile, parsed only as far as its directives, instructions and flags."""

    def __init__(self, text: str) -> None:
        self._lines = text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
        self._header = list(takewhile(_DIRECTIVE.fullmatch, self._lines))
        self._escapes = [line for line in self._header if _ESCAPE.fullmatch(line)][:1]
        self._instructions = list(self._parse())

    def _parse(self) -> Iterator[Instruction]:
        escape = "`" if any("`" in line for line in self._escapes) else "\\"
        text, first = "", None
        # The extra last line ends an instruction whose final line is a continuation.
        lines = enumerate([*self._lines, "\0"])
        for index, line in lines:
            if not line.strip() or line.lstrip().startswith("#"):
                continue
            first = index if first is None else first
            text += line.rstrip().removesuffix(escape).replace("\0", "")
            if line.rstrip().endswith(escape):
                continue
            instruction = Instruction.parse(text, range(first, min(index + 1, len(self._lines))))
            yield instruction
            text, first = "", None
            for _, end in _HEREDOC.findall(instruction.rest):
                if end in map(str.strip, self._lines[index + 1 :]):
                    next((body for _, body in lines if body.strip() == end), None)

    def needs(self, arguments: Mapping[str, str]) -> Iterator[RequiredImage]:
        """Yields the images that a builder would pull if they were missing."""
        variables: dict[str, str] = {}
        stages, has_begun = {"scratch"}, False
        for step in self._instructions:
            line = step.lines.start + 1
            if step.word == "ARG" and not has_begun:
                for name, default in _ASSIGNMENT.findall(step.rest):
                    variables[name] = arguments.get(name, _expanded(default, variables))
            elif step.word == "FROM" and (words := step.rest.split()):
                has_begun, image = True, _expanded(words[0], variables)
                if image.lower() not in stages:
                    yield RequiredImage(image, line, _platform(step.flags, variables))
                stages.update(alias.lower() for alias in words[2:3])
            for source in step.copies_from:
                if source.lower() not in stages and not source.isdigit():
                    yield RequiredImage(source, line)

    def rewritten(self, *, for_legacy_builder: bool) -> str:
        """Drops `# syntax=`, which pulls an image, and the flags that the legacy builder lacks."""
        lines = list(self._lines)
        for step in self._instructions if for_legacy_builder else ():
            kept = [f for f in step.flags if not _CACHE_MOUNT.fullmatch(_unquoted(f))]
            kept = [flag for flag in kept if not _OWN_PLATFORM.fullmatch(flag)]
            if kept != step.flags:
                whole = " ".join([step.word, *kept, step.rest])
                lines[step.lines.start : step.lines.stop] = [whole, *[""] * (len(step.lines) - 1)]
        blanks = [""] * (len(self._header) - len(self._escapes))
        lines[: len(self._header)] = [*self._escapes, *blanks]
        return "\n".join(lines)


def _platform(flags: Iterable[str], variables: Mapping[str, str]) -> str | None:
    stated = (flag.partition("=")[2] for flag in flags if flag.startswith("--platform="))
    return _expanded(next(stated, ""), variables) or None


def _unquoted(text: str) -> str:
    return text.replace('"', "").replace("'", "")


def _expanded(text: str, variables: Mapping[str, str]) -> str:
    def value(found: re.Match[str]) -> str:
        known = variables.get(found[1] or found[2], "")
        if found[3] == "+":
            return _expanded(found[4], variables) if known else ""
        return known or _expanded(found[4] or "", variables)

    return _VARIABLE.sub(value, _unquoted(text))
