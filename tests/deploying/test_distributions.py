"""The Python package, installed outside the checkout."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import version

import pytest

from support import ROOT

pytestmark = pytest.mark.install


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    """A copy of the sources as a git repository, and an empty environment."""
    place = tmp_path_factory.mktemp("outside")
    shutil.copytree(ROOT, place / "source", ignore=shutil.ignore_patterns(".*", "__pycache__"))
    identity = ("-c", "user.name=Test", "-c", "user.email=test@shop.example")
    for arguments in (["init"], ["add", "."], [*identity, "commit", "--message=All"]):
        run("git", *arguments, cwd=place / "source")
    run(sys.executable, "-m", "venv", place / "venv")
    return place


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_the_demo_runs_the_booking(place, kind):
    pip = (place / "venv/bin/python", "-m", "pip", "--quiet")
    source = f"git+{(place / 'source').as_uri()}"
    if kind == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", place, place / "source")
        [source] = place.glob("*.whl")
    run(*pip, "uninstall", "--yes", "selu-bridge")
    # Other versions of these two would replace the base image under the other tests.
    run(*pip, "install", source, *(f"{name}=={version(name)}" for name in ("grpcio", "protobuf")))
    here = {"cwd": place, "env": {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}}
    program = place / "venv/bin/selu-bridge"

    assert "✓ A Tuesday is booked" in run(program, "demo", **here)
    assert "Wrote" in run(program, "new", f"from-{kind}", **here)
