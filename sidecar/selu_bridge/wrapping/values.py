"""Takes over a source's arguments and variables, without its secrets and its author's paths."""

import re
from dataclasses import replace
from pathlib import PureWindowsPath

from selu_bridge.core import names
from selu_bridge.core.errors import BridgeError
from selu_bridge.wrapping.secret_values import has_secret_name, is_plain, may_be_secret
from selu_bridge.wrapping.server import OTHER_REGISTRY, Server, Variable

_PATH = re.compile(r"(/|~|\.\.?/|\.$|[a-z]:[\\/]|\$\{?(workspace\w+|userHome|HOME|PWD)\b)", re.I)
# Under such a name, a path is part of a web address.
_OF_AN_ADDRESS = {"api", "url", "prefix", "route", "endpoint"}
# They describe the machine that the source was written for.
_OF_THE_MACHINE = re.compile(r"(PATH|HOME|\w+_PROXY|NODE_PATH|(UV_|PIP_|NPM_|PYTHON)\w*)", re.I)
_NAMES_A_REGISTRY = re.compile(r"(UV|PIP|NPM)_\w*(INDEX|REGISTRY)\w*", re.I)
_FLAG = re.compile(r"--[a-zA-Z][\w-]*|-[a-zA-Z]{1,3}|-[a-z_-]+")
_OWN_NAME = re.compile(r"(--?[\w-]+|[A-Z_]+)=(.*)", re.DOTALL)
ASSIGNMENT = re.compile(r"([A-Za-z_][A-Za-z0-9_]{0,99})=(.*)", re.DOTALL)


def _credential(value: str, *, is_typed: bool) -> Variable:
    """A value that the operator has typed is used for the trial start."""
    if is_typed:
        return Variable(is_secret=True, trial_value=value)
    # Many servers parse an address as they start.
    if scheme := re.match(r"[a-z][a-z+]{1,20}://", value):
        return Variable(is_secret=True, trial_value=f"{scheme[0]}placeholder.invalid/placeholder")
    return Variable(is_secret=True)


def _in_folder(server: Server, name: str, value: str, mounted: list[str] | None) -> str:
    """Replaces a path of the author's machine. Of an image's paths, only `mounted` ones are."""
    if mounted is None:
        is_theirs = bool(_PATH.match(value))
    else:
        is_above = value.startswith("/") and any(one.startswith(f"{value}/") for one in mounted)
        is_theirs = is_above or value.startswith(tuple(mounted))
    is_other = has_secret_name(name) or _OF_AN_ADDRESS.intersection(names.slug(name).split("-"))
    if not is_theirs or is_other or value.startswith(names.FILES_FOLDER):
        return value
    path = PureWindowsPath(value)
    is_file = re.fullmatch(r"[\w-]+\.[a-z]\w{0,6}", path.name)
    moved = f"{names.FILES_FOLDER}/{path.name}" if is_file else names.FILES_FOLDER
    server.notes.append(f"A path was changed to {moved}, as no folder of the host is mounted.")
    return moved


def takes_variable(server: Server, name: str) -> bool:
    """Whether the server gets a variable of this name. Raises if it cannot do without it."""
    if not ASSIGNMENT.fullmatch(f"{name}=") or "=" in name:
        raise BridgeError("A variable's name must consist of up to 100 letters, digits and _.")
    if _NAMES_A_REGISTRY.fullmatch(name):
        raise BridgeError(OTHER_REGISTRY.format(name))
    if is_left_out := bool(_OF_THE_MACHINE.fullmatch(name)):
        server.notes.append(f"The variable {name} was left out, as the sandbox has its own.")
    return not is_left_out


def add_variable(
    server: Server,
    name: str,
    value: str | None,
    *,
    is_typed: bool,
    mounted: list[str] | None = None,
) -> None:
    """A source does not mark its secrets, so a value is kept only if it is plainly none.

    None stands for a value that is given elsewhere.
    """
    if not takes_variable(server, name):
        return
    text = value or ""
    text = text if is_typed else _in_folder(server, name, text, mounted)
    if text and (not may_be_secret(name, text) if is_typed else is_plain(name, text)):
        server.variables[name] = Variable(is_secret=False, default=text)
    else:
        server.variables[name] = replace(
            _credential(text, is_typed=is_typed), is_required=value != ""
        )


def add_arguments(
    server: Server, words: list[str], *, is_typed: bool, mounted: list[str] | None = None
) -> None:
    """A secret among them becomes a credential, and `${NAME}` takes its place."""
    for before, word in zip(["", *words], words, strict=False):
        own = _OWN_NAME.fullmatch(word)
        name, value = own.groups() if own else (before if _FLAG.fullmatch(before) else "", word)
        if own or not _FLAG.fullmatch(word):
            value = value if is_typed else _in_folder(server, name, value, mounted)
            is_known = value.startswith("${") and value[2:-1] in server.variables
            if not is_known and may_be_secret(name, value):
                value = add_for_argument(server, name, _credential(value, is_typed=is_typed))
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
