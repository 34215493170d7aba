"""Where things lie on this machine, and whether we may leave it."""

import os
from importlib.metadata import version
from pathlib import Path

VERSION = version("selu-bridge")
DEFAULT_SUBNET = "10.231.0.0/16"

_NO = ("", "0", "false", "no")
_PARENT = Path(__file__).resolve().parents[1]
# A wheel has copies beside the package, laid out as in the checkout.
_FILES = _PARENT.parent if _PARENT.name == "sidecar" else _PARENT / "selu_bridge_files"
PLUGIN_SOURCE = _FILES / "wp-plugin"
EXAMPLES = _FILES / "capabilities"
LICENCE = _FILES / "LICENSE"


def trim_variables() -> None:
    """A file of variables that was edited by hand, or on Windows, leaves blanks after values."""
    for name, value in list(os.environ.items()):
        if name.startswith("SELU_BRIDGE_"):
            os.environ[name] = value.strip()


def is_offline() -> bool:
    """True if neither wordpress.org nor an image registry may be contacted."""
    return os.environ.get("SELU_BRIDGE_OFFLINE", "").strip().lower() not in _NO


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "selu-bridge"


def default_state_folder() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "selu-bridge"
