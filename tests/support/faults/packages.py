"""Writes the fault run's two packages: the workshop, and a notebook that is an MCP server."""

import shutil

import yaml

from support import FIXTURES, WORKSHOP
from support.capabilities import PROBE, SHARED

RECORDING = FIXTURES / "recording"
SHOP, NOTEBOOK = "bike-workshop", "notebook"
WRITES = ("book_appointment", "move_appointment", "cancel_appointment")
# Each writing call has a ticket of its own, by which all records name it.
TICKET = {"ticket": {"type": "string"}}
SECONDS = 3


def write_workshop(folder):
    shutil.copytree(WORKSHOP, folder)
    shutil.copy(RECORDING / "recording_workshop.py", folder)
    manifest = yaml.safe_load((folder / "manifest.yaml").read_text())
    manifest["bridge"]["timeout_seconds"] = SECONDS
    for tool in manifest["tools"]:
        if tool["name"] in WRITES:
            tool["input_schema"]["properties"] |= TICKET
    return _finish(folder, manifest, "recording_workshop.py")


def write_notebook(folder):
    folder.mkdir()
    shutil.copy(PROBE / "over_mcp.py", folder)
    shutil.copy(PROBE / "Dockerfile", folder)
    shutil.copy(RECORDING / "recording_notebook.py", folder / "main.py")
    tool = {
        "name": "add_note",
        "description": "Adds a note.",
        "input_schema": {"type": "object", "properties": TICKET},
        "bridge": {"destructive": False, "deduplicate_seconds": 600},
    }
    manifest = {
        "id": NOTEBOOK,
        "image": "selu-cap-notebook:latest",
        "sharing": SHARED,
        "bridge": {"protocol": "mcp", "storage": True, "timeout_seconds": SECONDS},
        "tools": [tool],
    }
    return _finish(folder, manifest, "over_mcp.py")


def set_version(folder, number):
    (folder / "version.py").write_text(f"VERSION = {number}\n")


def _finish(folder, manifest, script):
    shutil.copy(RECORDING / "recording.py", folder)
    set_version(folder, 1)
    (folder / "manifest.yaml").write_text(yaml.safe_dump(manifest, sort_keys=False))
    dockerfile = folder / "Dockerfile"
    dockerfile.write_text(dockerfile.read_text().replace("main.py", script))
    return folder
