"""The version, the paths of bundled files, and what is read from environment variables."""

import os
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from selu_bridge.core.errors import BridgeError

VERSION = version("selu-bridge")
DEFAULT_SUBNET = "10.231.0.0/16"

_FALSE_WORDS = ("", "0", "false", "no")
_PARENT = Path(__file__).resolve().parents[2]
# A wheel has copies beside the package, laid out as in the checkout.
_FILES = _PARENT.parent if _PARENT.name == "sidecar" else _PARENT / "selu_bridge_files"
PLUGIN_SOURCE = _FILES / "wp-plugin"
EXAMPLES = _FILES / "capabilities"
LICENCE = _FILES / "LICENSE"
M = TypeVar("M", bound=BaseModel)


def trim_variables() -> None:
    """Strips blanks around our variables' values, as a file edited on Windows leaves them."""
    for name, value in list(os.environ.items()):
        if name.startswith("SELU_BRIDGE_"):
            os.environ[name] = value.strip()


def is_offline() -> bool:
    return os.environ.get("SELU_BRIDGE_OFFLINE", "").strip().lower() not in _FALSE_WORDS


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "selu-bridge"


def default_state_folder() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "selu-bridge"


def read_variables(model: type[M], variable: Callable[[str], str], advice: str = "") -> M:
    """Fills each field from the variable that `variable` names. An empty one counts as unset."""
    given = {name: os.environ.get(variable(name), "").strip() for name in model.model_fields}
    try:
        return model.model_validate({name: value for name, value in given.items() if value})
    except ValidationError as error:
        first = error.errors()[0]
        name, cause = str(first["loc"][0]), first["msg"].removeprefix("Value error, ")
        fault = f"is {given[name]!r}. {cause}" if given[name] else "is not set"
        raise BridgeError(f"{variable(name)} {fault}. {advice}".rstrip()) from error
