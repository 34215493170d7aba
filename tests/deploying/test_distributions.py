"""The Python package, installed outside the checkout."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import version

import pytest

from support import ROOT

pytestmark = pytest.mark.slow


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A copy of the sources as a git repository, and an empty environment."""
    folder = tmp_path_factory.mktemp("outside")
    shutil.copytree(ROOT, folder / "source", ignore=shutil.ignore_patterns(".*", "__pycache__"))
    identity = ("-c", "user.name=Test", "-c", "user.email=test@shop.example")
    for arguments in (["init"], ["add", "."], [*identity, "commit", "--message=All"]):
        run("git", *arguments, cwd=folder / "source")
    run(sys.executable, "-m", "venv", folder / "venv")
    return folder


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_the_demo_runs_the_booking(folder, kind):
    pip = (folder / "venv/bin/python", "-m", "pip", "--quiet")
    source = f"git+{(folder / 'source').as_uri()}"
    if kind == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", folder, folder / "source")
        [source] = folder.glob("*.whl")
    run(*pip, "uninstall", "--yes", "selu-bridge")
    # Other versions of these two would replace the base image under the other tests.
    run(*pip, "install", source, *(f"{name}=={version(name)}" for name in ("grpcio", "protobuf")))
    here = {"cwd": folder, "env": {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}}
    program = folder / "venv/bin/selu-bridge"

    assert "✓ A Tuesday is booked" in run(program, "demo", **here)
    assert "Wrote" in run(program, "new", f"from-{kind}", **here)
