"""Builds a capability's image, and regenerates the tool list in its manifest from its code."""

import json
import subprocess
from pathlib import Path

import requests
import yaml

from selu_bridge.core.errors import BridgeError
from selu_bridge.core.limits import MIB, Limits
from selu_bridge.images.builder import Builder
from selu_bridge.manifests.capability import Capability
from selu_bridge.manifests.loader import load_catalog
from selu_bridge.manifests.parsing.text_files import require_inside
from selu_bridge.runtimes.conventions import UID
from selu_bridge.runtimes.docker import engine, spec
from selu_bridge.runtimes.process import search_path
from selu_kit.server import DESCRIBE

MARKER = "# selu-bridge writes all that follows from the code. Edit the functions instead.\n"
_SECONDS = 60
_TOO_SLOW = f"The code did not reach serve(...) within {_SECONDS} seconds."


def load_one(folder: Path) -> Capability:
    catalog = load_catalog([folder], Limits.from_environment())
    if len(catalog.capabilities) == 1:
        return next(iter(catalog.capabilities.values()))
    several = f"{folder} has several capabilities. Name the folder of one."
    raise BridgeError(several if catalog.capabilities else "\n".join(map(str, catalog.problems)))


def prepare(capability: Capability, runtime: str, builder: Builder) -> str | None:
    """Builds it and rewrites its tool list. Returns its image's name, if the runtime has one."""
    image = builder.build(capability) if runtime == "docker" else None
    own, marker, written = capability.file.read_text("utf-8", "surrogateescape").partition(MARKER)
    if marker:
        tools = _tools_in(_output_in_container(image) if image else _output_on_host(capability))
        text = yaml.safe_dump({"tools": tools}, sort_keys=False, allow_unicode=True, width=100)
        if text != written:
            require_inside(capability.file, capability.folder)
            capability.file.write_text(own + marker + text, "utf-8", "surrogateescape")
            builder.say(f"Wrote the tools into {capability.file}")
    return image


def _tools_in(output: str) -> object:
    for line in output.splitlines():
        if line.startswith(f"{DESCRIBE} "):
            return json.loads(line.removeprefix(DESCRIBE))
    said = "\n".join(output.strip().splitlines()[-15:]) or "It must end with serve(...)."
    raise BridgeError(f"The code did not tell its tools:\n{said}")


def _output_in_container(image: str) -> str:
    """Has the code describe its tools, in a container because it may be someone else's."""
    limits = {"Memory": 512 * MIB, "PidsLimit": 64, "Tmpfs": {"/tmp": "size=16m"}}  # noqa: S108
    config = {
        "Image": image,
        "User": f"{UID}:{UID}",
        "Env": [f"{DESCRIBE}=1"],
        "HostConfig": {**spec.HARDENING, **limits, "NetworkMode": "none"},
    }
    with (
        engine.connect() as api,
        engine.engine_faults(),
        engine.temporary_container(api, config) as container,
    ):
        api.start(container)
        try:
            api.wait(container, timeout=_SECONDS)
        except requests.RequestException:
            raise BridgeError(_TOO_SLOW) from None
        return api.logs(container).decode(errors="replace")


def _output_on_host(capability: Capability) -> str:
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
        raise BridgeError(_TOO_SLOW) from None
