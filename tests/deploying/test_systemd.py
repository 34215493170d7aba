"""The systemd units in deploy/."""

import shutil
import subprocess
import sys

import pytest

from selu_bridge.runtimes.conventions import PROXY_PORT
from support import ROOT


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_accepts_the_units(tmp_path):
    for unit in ROOT.glob("deploy/*.service"):
        (tmp_path / unit.name).write_text(unit.read_text().replace("/opt/selu-bridge", sys.prefix))
    done = subprocess.run(
        ["systemd-analyze", "verify", *tmp_path.iterdir()], capture_output=True, text=True
    )

    assert (done.returncode, "selu-bridge" in done.stderr) == (0, False), done.stderr
    assert f"--dport {PROXY_PORT} " in (tmp_path / "selu-bridge-firewall.service").read_text()
