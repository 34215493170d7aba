"""A small capability with stored data, which says which version of it answers."""

import yaml

from support.capabilities import PROBE, SHARED

_MAIN = """import os
import time
from pathlib import Path

from selu_kit import serve

VERSION = {version}
NOTES = Path(os.environ["SELU_BRIDGE_DATA"], "notes")


def add(text, once_there_is=None):
    while once_there_is and not Path(once_there_is).exists():
        time.sleep(0.02)
    with NOTES.open("a") as notes:
        print(text, file=notes)
    return read()


def read():
    return {{"version": VERSION, "notes": NOTES.read_text().split() if NOTES.exists() else []}}


serve(add, read)
"""


def write_notes(parent, version, about="Reads the notes.", **changes):
    """Writes the folder `notes`, over any earlier version."""
    folder = parent / "notes"
    tool = {"recommended_policy": "allow", "input_schema": {"type": "object"}}
    manifest = {
        "id": "notes",
        "image": "selu-cap-notes:latest",
        "sharing": SHARED,
        "bridge": {"command": ["python", "main.py"], "storage": True, **changes.pop("bridge", {})},
        "tools": [
            tool | {"name": "add", "description": "Adds a note."},
            tool | {"name": "read", "description": about, "bridge": {"read_only": True}},
        ],
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "manifest.yaml").write_text(yaml.safe_dump(manifest | changes))
    (folder / "main.py").write_text(_MAIN.format(version=version))
    (folder / "Dockerfile").write_text((PROBE / "Dockerfile").read_text())
    return folder


class Operator:
    """Runs the package commands on a sidecar's state folder."""

    def __init__(self, api, cli_main, folder):
        self._options = ("--state", api.state.folder)
        self._runtime = ("--runtime", api.runtime)
        self._cli_main = cli_main
        self._folder = folder

    def run(self, command, *arguments):
        runtime = () if command == "versions" else self._runtime
        return self._cli_main(command, *arguments, *self._options, *runtime)

    def __call__(self, *arguments):
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def publish(self, version, **changes):
        folder = write_notes(self._folder, version, **changes)
        return self("install", folder) if version == 1 else self("update", "notes", folder)
