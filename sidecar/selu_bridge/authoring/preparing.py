"""Brings a capability's image, and the tools in its manifest, up to date with its code."""

import json
import subprocess
from pathlib import Path

import requests
import yaml

from selu_bridge.catalog.files import require_inside
from selu_bridge.catalog.loader import load_catalog
from selu_bridge.catalog.records import Capability
from selu_bridge.errors import BridgeError
from selu_bridge.limits import MIB, Limits
from selu_bridge.runtimes.conventions import UID
from selu_bridge.runtimes.docker import engine, spec
from selu_bridge.runtimes.docker.images import Builder, Say
from selu_bridge.runtimes.process import search_path
from selu_kit.server import DESCRIBE

MARKER = "# selu-bridge writes all that follows from the code. Edit the functions instead.\n"
_SECONDS = 60


def load_one(folder: Path) -> Capability:
    catalog = load_catalog([folder], Limits.from_environment())
    if len(catalog.capabilities) == 1:
        return next(iter(catalog.capabilities.values()))
    several = f"{folder} has several capabilities. Name the folder of one."
    raise BridgeError(several if catalog.capabilities else "\n".join(map(str, catalog.problems)))


def prepare(capability: Capability, runtime: str, say: Say) -> str | None:
    """Returns the name of its image, unless the runtime has none."""
    image = Builder(say).build(capability) if runtime == "docker" else None
    own, marker, written = capability.file.read_text("utf-8", "surrogateescape").partition(MARKER)
    if marker:
        tools = _tools_in(_output_in_container(image) if image else _output_here(capability))
        text = yaml.safe_dump({"tools": tools}, sort_keys=False, allow_unicode=True, width=100)
        if text != written:
            require_inside(capability.file, capability.folder)
            capability.file.write_text(own + marker + text, "utf-8", "surrogateescape")
            say(f"Wrote the tools into {capability.file}")
    return image


def _tools_in(output: str) -> object:
    for line in output.splitlines():
        if line.startswith(f"{DESCRIBE} "):
            return json.loads(line.removeprefix(DESCRIBE))
    said = "\n".join(output.strip().splitlines()[-15:]) or "It must end with serve(...)."
    raise BridgeError(f"The code did not tell its tools:\n{said}")


def _output_in_container(image: str) -> str:
    """Not on this machine: `build` also meets other people's code."""
    limits = {"Memory": 512 * MIB, "PidsLimit": 64, "Tmpfs": {"/tmp": "size=16m"}}  # noqa: S108
    config = {
        "Image": image,
        "User": f"{UID}:{UID}",
        "Env": [f"{DESCRIBE}=1"],
        "HostConfig": {**spec.HARDENING, **limits, "NetworkMode": "none"},
    }
    with engine.connect() as api, engine.engine_faults():
        container = api.create_container_from_config(config)["Id"]
        try:
            api.start(container)
            try:
                api.wait(container, timeout=_SECONDS)
            except requests.RequestException:
                raise _too_slow() from None
            return api.logs(container).decode(errors="replace")
        finally:
            api.remove_container(container, force=True, v=True)


def _output_here(capability: Capability) -> str:
    command = capability.manifest.bridge.command
    if not command:
        raise BridgeError(f"The process runtime needs bridge.command in {capability.file}.")
    try:
        return subprocess.run(
            command,
            cwd=capability.folder,
            env={"PATH": search_path(), DESCRIBE: "1", "PYTHONDONTWRITEBYTECODE": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=_SECONDS,
        ).stdout
    except subprocess.TimeoutExpired:
        raise _too_slow() from None


def _too_slow() -> BridgeError:
    return BridgeError(f"The code did not reach serve(...) within {_SECONDS} seconds.")
