"""Takes over a source's arguments and variables, without its secrets and its author's paths."""

import re
from dataclasses import replace
from pathlib import PureWindowsPath

from selu_bridge.core import names
from selu_bridge.wrapping.server import Server, Variable

_TELLING_WORD = r"key|token|secret|pass(?:word|wd|phrase)?|pwd|auth(?:orization)?|credentials?"
_SECRET_NAME = re.compile(rf"(?!no-)(.*-)?(\w*({_TELLING_WORD})|pat|pin|dsn|cookie|bearer)(-.*)?")
_HAS_LOGIN = re.compile(rf"://[^/\s]*@|({_TELLING_WORD})\W?\s*[=:]|\bbearer\s", re.IGNORECASE)
_LOOKS_RANDOM = re.compile(r"(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{6}|[a-z]{20}|\d{8}|\?\w+=", re.I)
_TO_FILL_IN = re.compile(r"<[^<>]+>|\$\{.+\}|^\$\w+$|\{\w+\}|(?<![a-z])your(?![a-z])", re.I)
# A number, words with commas between them, a time zone, a path or an address.
_PLAIN = re.compile(r"\d{1,5}|[a-z]*(, ?[a-z]+)*|[a-z]+/[a-z_/]+|/\S*|https?://\S+", re.I)
_PATH = re.compile(r"(/|~|\.\.?/|\.$|[a-z]:[\\/]|\$\{?(workspace\w+|userHome|HOME|PWD)\b)", re.I)
# They describe the machine that the source was written for.
_OF_THE_MACHINE = re.compile(r"(PATH|HOME|\w+_PROXY|NODE_PATH|(UV_|PIP_|NPM_|PYTHON)\w*)", re.I)
_OWN_NAME = re.compile(r"(--?[\w-]+|[A-Z_]+)=(.*)", re.DOTALL)


def secret(value: str, *, is_typed: bool) -> Variable:
    """A credential. A value that the operator has typed is used for the trial start."""
    if is_typed:
        return Variable(is_secret=True, trial_value=value)
    # Many servers parse an address as they start.
    if scheme := re.match(r"[a-z][a-z+]{1,20}://", value):
        return Variable(is_secret=True, trial_value=f"{scheme[0]}placeholder.invalid/placeholder")
    return Variable(is_secret=True)


def has_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.fullmatch(names.slug(name)))


def _is_secret(name: str, value: str, *, is_typed: bool) -> bool:
    if value.lower() in ("true", "false"):
        return False
    is_suspect = not is_typed and (_LOOKS_RANDOM.search(value) or _TO_FILL_IN.search(value))
    return bool(is_suspect or has_secret_name(name) or _HAS_LOGIN.search(value))


def _in_folder(server: Server, name: str, value: str, mounted: list[str] | None) -> str:
    """Replaces a path of the author's machine. Of an image's paths, only `mounted` ones are."""
    is_theirs = _PATH.match(value) if mounted is None else value.startswith(tuple(mounted))
    if not is_theirs or has_secret_name(name) or value.startswith(names.FILES_FOLDER):
        return value
    path = PureWindowsPath(value)
    is_file = re.fullmatch(r"[\w-]+\.[a-z]\w{0,6}", path.name)
    moved = f"{names.FILES_FOLDER}/{path.name}" if is_file else names.FILES_FOLDER
    server.notes.append(f"A path was changed to {moved}, as no folder of the host is mounted.")
    return moved


def add_variable(
    server: Server, name: str, value: str, *, is_typed: bool, mounted: list[str] | None = None
) -> None:
    """A source does not mark its secrets, so a value is kept only if it is plainly none."""
    if _OF_THE_MACHINE.fullmatch(name):
        server.notes.append(f"The variable {name} was left out, as the sandbox has its own.")
        return
    value = value if is_typed else _in_folder(server, name, value, mounted)
    is_plain = is_typed or (value and _PLAIN.fullmatch(value))
    if is_plain and not _is_secret(name, value, is_typed=is_typed):
        server.variables[name] = Variable(is_secret=False, default=value)
    else:
        server.variables[name] = secret(value, is_typed=is_typed)


def add_arguments(
    server: Server, words: list[str], *, is_typed: bool, mounted: list[str] | None = None
) -> None:
    """A secret among them becomes a credential, and `${NAME}` takes its place."""
    for before, word in zip(["", *words], words, strict=False):
        follows_flag = before.startswith("-") and "=" not in before
        own = _OWN_NAME.fullmatch(word)
        name, value = own.groups() if own else (before if follows_flag else "", word)
        if own or not re.fullmatch(r"--[a-z][\w-]*|-[a-z_-]+", word, re.I):
            value = value if is_typed else _in_folder(server, name, value, mounted)
            if not _names_variable(server, value) and _is_secret(name, value, is_typed=is_typed):
                value = add_for_argument(server, name, secret(value, is_typed=is_typed))
        server.args.append(f"{name}={value}" if own else value)


def add_for_argument(server: Server, flag: str, variable: Variable) -> str:
    """Adds a variable that holds an argument, and returns what stands for it."""
    name = names.slug(flag).replace("-", "_").upper()
    if len(name) < 3 or name[0].isdigit() or name in server.variables or name in ("PATH", "HOME"):
        name = f"ARGUMENT_{len(server.args) + 1}"
    what = f"the option {flag}" if flag.startswith("-") else "an argument"
    description = variable.description or f"The server gets it as {what}."
    server.variables[name] = replace(variable, description=description)
    return f"${{{name}}}"


def _names_variable(server: Server, value: str) -> bool:
    return value.removeprefix("${").removesuffix("}") in server.variables and value[0] == "$"
