"""Capability folders for tests, and their Docker images."""

import datetime as dt
import fcntl
import json
import os
import secrets
import tempfile
from functools import cache
from pathlib import Path

import yaml

from selu_bridge.core.jsontext import digest
from selu_bridge.core.limits import Limits
from selu_bridge.images.builder import Builder
from selu_bridge.images.server_bases import ensure_server_base
from selu_bridge.manifests.loader import load_catalog
from selu_bridge.runtimes.docker.images import own_tag
from support import FIXTURES, ROOT

PROBE = FIXTURES / "probe"
QUIRKY = FIXTURES / "quirky"
ENVIRONMENT = {"class": "environment", "filesystem": "workspace"}
HOOKS = {"hooks": {"start": "on_start", "stop": "on_stop"}}
SHARED = {"mode": "shared", "max_concurrent": 8}

# All of a run's xdist workers have the same id.
_RUN = os.environ.get("PYTEST_XDIST_TESTRUNUID") or secrets.token_hex(16)
_BUILT = Path(
    tempfile.gettempdir(), f"selu-bridge-test-images-{os.getuid()}-{digest(str(ROOT))[:8]}"
)


def load(folder):
    [capability] = load_catalog([folder], Limits()).capabilities.values()
    return capability


@cache
def build(folder):
    """Returns the name of the folder's image, which the first worker that needs it builds.

    A second build in the same run could replace the image under another worker's test.
    """
    with _BUILT.open("a+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        built = json.loads(file.read() or "{}").get(_RUN, {})
        if str(folder) not in built:
            built[str(folder)] = Builder(print).build(load(folder))
            file.truncate(0)
            json.dump({_RUN: built}, file)
    return built[str(folder)]


def build_server_base(name):
    """Lets one worker build it, while the others wait."""
    with _BUILT.with_suffix(f".{name}").open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        build(PROBE)
        ensure_server_base(name, print)


def build_images(folders):
    """Builds the images of the examples, fixtures and copies of fixtures that the folders hold."""
    for capability in load_catalog(folders, Limits()).capabilities.values():
        if capability.build_context and ROOT in capability.folder.parents:
            build(capability.folder)
        for fixture in (PROBE, QUIRKY):
            if capability.manifest.image == _image_of(fixture):
                build(fixture)


@cache
def _image_of(fixture):
    return own_tag(load(fixture))


def write_probe(parent, name, fixture=PROBE, **changes):
    """Writes a fixture's manifest with another id and some changes. It keeps the fixture's code."""
    manifest = yaml.safe_load((fixture / "manifest.yaml").read_text())
    bridge = {"command": ["python", str(fixture / "main.py")], **changes.pop("bridge", {})}
    manifest |= {"id": name, "image": _image_of(fixture), "bridge": bridge, **changes}
    (parent / name).mkdir(parents=True, exist_ok=True)
    (parent / name / "manifest.yaml").write_text(yaml.safe_dump(manifest, sort_keys=False))
    return parent / name


def write_mcp_probe(parent, name, *more_tools, **changes):
    """The probe as an MCP server. `more_tools` names those that only `over_mcp.py` has."""
    bridge = {
        "protocol": "mcp",
        "command": ["python", str(PROBE / "over_mcp.py")],
        "entrypoint": ["python", "/app/over_mcp.py"],
        **changes.pop("bridge", {}),
    }
    own = yaml.safe_load((PROBE / "manifest.yaml").read_text())["tools"]
    tools = [tool for tool in own if tool["name"] != "shout"]
    takes_files = {"description": "A test's.", "input_schema": {}, "bridge": {"attachments": True}}
    tools += [{"name": name} | takes_files for name in more_tools]
    return write_probe(parent, name, bridge=bridge, **{"tools": tools, **changes})


# Each writes the probe for one protocol.
PROBE_WRITERS = {"grpc": write_probe, "mcp": write_mcp_probe}


def config_in(about):
    """The config that the probe received. Its `about` reverses each value to get past masking."""
    return {name: value[::-1] for name, value in about["config"].items()}


def future_date(weekday, weeks=0):
    """The date of a weekday in a future week that has none of the workshop's default holidays."""
    monday = dt.datetime.now(dt.UTC).date() + dt.timedelta(days=2)
    monday += dt.timedelta(days=-monday.weekday() % 7)
    mondays = (monday + dt.timedelta(weeks=week) for week in range(60))
    usable = [day for day in mondays if "01-01" < f"{day:%m-%d}" < "12-15"]
    offset = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"].index(weekday)
    return str(usable[weeks] + dt.timedelta(days=offset))
