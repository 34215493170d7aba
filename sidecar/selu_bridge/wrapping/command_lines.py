"""Reads the command that a README gives for a server: one of uvx, npx or docker, or their like."""

import re
import shlex
from collections.abc import Collection, Mapping
from itertools import takewhile
from pathlib import PureWindowsPath

from selu_bridge.core.errors import BridgeError
from selu_bridge.wrapping.server import OTHER_REGISTRY, REMOTE, Kind, Server
from selu_bridge.wrapping.values import ASSIGNMENT, add_arguments, add_variable

_RUNNERS: dict[tuple[str, ...], Kind] = {
    ("uvx",): "uvx", ("uv", "tool", "run"): "uvx", ("pipx", "run"): "uvx",
    ("npx",): "npx", ("bunx",): "npx", ("pnpx",): "npx",
    ("pnpm", "dlx"): "npx", ("yarn", "dlx"): "npx",
    ("docker", "run"): "docker", ("podman", "run"): "docker",
}  # fmt: skip
# Every other flag in front of the package or the image is followed by a value.
_WITHOUT_VALUE = {
    "uvx": r"-[qvnU]+|--(no-\S+|quiet|verbose|refresh|isolated|upgrade|reinstall|offline"
    r"|native-tls|system-certs)",
    "npx": r"-[yqs]|--(no(-\S+)?|yes|quiet|silent|bun|prefer-\S+|ignore-\S+)",
    "docker": r"-[itdPq]+|-[a-z][^=].*|--(rm|init|interactive|tty|detach|privileged|read-only|quiet"
    r"|publish-all|no-healthcheck|oom-kill-disable|sig-proxy|use-api-socket)",
}
_PACKAGE = {
    "uvx": re.compile(
        r"(?P<name>[A-Za-z0-9][\w.-]*)(\[[\w,. -]*\])?((@|\s*[=<>~!]=?\s*)\w[\w.*+!,=<>~ -]*)?",
        re.A,
    ),
    "npx": re.compile(r"(?P<name>(@\w[\w.-]*/)?\w[\w.-]*)(@[\w^~<>=*][\w.^~<>=*+ -]*)?", re.A),
    "docker": re.compile(
        r"(?P<name>([a-z0-9][\w.-]*(:\d+)?/)?[a-z0-9][a-z0-9._/-]*)"
        r"(:\w[\w.-]*)?(@sha256:[0-9a-f]{64})?",
        re.A,
    ),
}
_PACKAGE_FLAGS = {"uvx": ("--from", "--spec"), "npx": ("-p", "--package"), "docker": ()}
_MORE_FLAGS = {"uvx": ("--with", "-w"), "npx": (), "docker": ()}
# With an address, these only pass calls on to a remote server.
_PROXIES = ("mcp-proxy", "supergateway")
_HARMLESS = {"-y", "--yes", "-i", "--interactive", "--rm", "-q", "--quiet", "--silent", "--init"}
# Group 1 has what is quoted or escaped, and so is neither.
_LINE_BREAK_OR_COMMENT = re.compile(r"""\\\r?\n|\s#[ \t].*|('[^']*'|"(?:[^"\\]|\\.)*+"|\\.)""")
_MAX_MOUNTS = 100
_WINDOWS_PATH = re.compile(r"""(?<=[\s=])[A-Za-z]:\\[^\s"']*""")


def words_of(command: str) -> list[str]:
    """Splits it as a shell does."""
    text = _LINE_BREAK_OR_COMMENT.sub(r"\1", command)
    try:
        words = shlex.split(_WINDOWS_PATH.sub(lambda path: path[0].replace("\\", "/"), text))
    except ValueError as error:
        raise BridgeError(f"The command cannot be read. {error}.") from None
    if not words:
        raise BridgeError("The source is empty. Give one such as uvx://mcp-server-time.")
    return words


def runner_of(words: list[str]) -> tuple[Kind, list[str]] | None:
    """The kind of command, and the words that follow its name."""
    words = _without_prefix(words)[1]
    for start, kind in _RUNNERS.items():
        if words and (_program(words[0]), *words[1 : len(start)]) == start:
            return kind, words[len(start) :]
    return None


def _program(word: str) -> str:
    return PureWindowsPath(word).stem.lower()


def _without_prefix(words: list[str]) -> tuple[dict[str, str], list[str]]:
    """The variables that are set in front of the command, and the command without a shell."""
    skipped = {"cmd": 2, "env": 1}.get(_program(words[0]) if words else "", 0)
    if skipped and len(words) == skipped + 1:
        words = [*words[:skipped], *words_of(words[skipped])]
    assigned = list(takewhile(bool, map(ASSIGNMENT.fullmatch, words[skipped:])))
    return {one[1]: one[2] for one in assigned if one}, words[skipped + len(assigned) :]


def from_package(kind: Kind, package: str) -> Server:
    found = _PACKAGE[kind].fullmatch(package.strip()) if len(package) < 500 else None
    if not found:
        # It is not quoted, as an address can hold a token.
        what = "an image" if kind == "docker" else "a package of the public registry"
        raise BridgeError(
            f"The source does not name {what}, with at most a version after it. For code from "
            "elsewhere, the sidecar's operator can download it and wrap uvx://./FOLDER or "
            "npx://./FOLDER."
        )
    if found["name"] == "mcp-remote":
        raise BridgeError(REMOTE)
    whole = found[0].removesuffix("@latest")
    return Server(kind, whole.replace("@", "==") if kind == "uvx" else whole, found["name"])


def from_command(words: list[str], variables: Mapping[str, str | None]) -> Server:
    in_front, command = _without_prefix(words)
    runner = runner_of(command)
    if runner is None:
        name = re.match(r"[\w.-]*", PureWindowsPath("".join(command[:1])).name)
        raise BridgeError(
            f"The command {name and name[0]!r} starts a program of the machine that it was written "
            "for. Give the server's package or image: uvx://NAME, npx://NAME or docker://IMAGE."
        )
    kind, rest = runner
    flags, rest = _split_flags(kind, rest)
    server = package_in(kind, flags, rest[:1])
    if server.name in _PROXIES and any(re.match("https?://", word) for word in rest):
        raise BridgeError(REMOTE)
    used, mounted = {*_PACKAGE_FLAGS[kind], *_MORE_FLAGS[kind], *_HARMLESS}, None
    variables = {**variables, **in_front}
    if kind == "docker":
        used |= {"-e", "--env"}
        pairs = (one.partition("=") for one in _values(flags, ("-e", "--env")))
        passed = {name: value if equals else variables.get(name) for name, equals, value in pairs}
        variables = (variables if _values(flags, ("--env-file",)) else {}) | passed
        mounts = ",".join(_values(flags, ("-v", "--volume", "--mount")))
        mounted = re.findall(r"(?::|\b(?:dst|destination|target)=)(/[^:,]+)", mounts)
        if len(mounted) > _MAX_MOUNTS:
            raise BridgeError(f"The command has over {_MAX_MOUNTS} mounts. Leave them out.")
    if dropped := sorted({flag for flag, _ in flags} - used):
        server.notes.append(f"These flags of {kind} were left out: {', '.join(dropped)}.")
    for variable, value in variables.items():
        add_variable(server, variable, value, is_typed=False, mounted=mounted)
    add_arguments(server, rest[1:], is_typed=False, mounted=mounted)
    return server


def package_in(kind: Kind, flags: list[tuple[str, str]], named: list[str]) -> Server:
    """`named` has the word after the flags: the package or, if a flag names that, its script."""
    if not named:
        raise BridgeError(f"The {kind} command names no package or image.")
    for flag, _ in flags:
        if kind != "docker" and re.fullmatch(r"-i|--.*(index|registry|find-links)(-url)?", flag):
            raise BridgeError(OTHER_REGISTRY.format(flag))
    packages = _values(flags, _PACKAGE_FLAGS[kind])
    server = from_package(kind, (packages or named)[0])
    server.script = named[0].partition("@")[0] if packages else ""
    more = [*packages[1:], *_values(flags, _MORE_FLAGS[kind])]
    server.more_packages = [from_package(kind, package).package for package in more]
    return server


def _split_flags(kind: Kind, words: list[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """The flags in front with their values, and the rest."""
    flags, rest = [], list(words)
    while rest and rest[0].startswith("-"):
        word = rest.pop(0)
        flag, equals, value = word.partition("=")
        if word == "--":
            break
        if not equals and not re.fullmatch(_WITHOUT_VALUE[kind], flag):
            value = rest.pop(0) if rest else ""
        elif not word.startswith("--") and not re.fullmatch(r"-[itdPqvn]+", word):
            flag, value = word[:2], word[2:].removeprefix("=")
        flags.append((flag, value))
    return flags, rest


def _values(flags: list[tuple[str, str]], wanted: Collection[str]) -> list[str]:
    return [value for flag, value in flags if flag in wanted]
