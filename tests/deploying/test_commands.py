"""What holds for every command, and for the systemd units."""

import shutil
import subprocess
import sys

import pytest
import typer.main

from selu_bridge.cli.main import app
from selu_bridge.runtimes.conventions import PROXY_PORT
from support import ROOT


def commands(group, words=()):
    for name, command in group.commands.items():
        yield " ".join([*words, name]), command
        if hasattr(command, "commands"):
            yield from commands(command, [*words, name])


def test_each_command_has_an_example_and_is_in_the_reference():
    reference = (ROOT / "docs/reference.md").read_text()
    for name, command in commands(typer.main.get_command(app)):
        assert f"Example: selu-bridge {name}" in command.help
        assert f"`{name}" in reference


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_accepts_the_units(tmp_path):
    for unit in ROOT.glob("deploy/*.service"):
        (tmp_path / unit.name).write_text(unit.read_text().replace("/opt/selu-bridge", sys.prefix))
    done = subprocess.run(
        ["systemd-analyze", "verify", *tmp_path.iterdir()], capture_output=True, text=True
    )

    assert (done.returncode, "selu-bridge" in done.stderr) == (0, False), done.stderr
    assert f"--dport {PROXY_PORT} " in (tmp_path / "selu-bridge-firewall.service").read_text()
