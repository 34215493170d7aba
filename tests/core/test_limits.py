"""Each limit refuses within a cap on CPU time and memory, and names the cause."""

import json
import os
import subprocess
import sys

import pytest

from support import ROOT
from support.inputs.bombs import BOMBS


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    command = [sys.executable, "-m", "support.inputs.bombs", tmp_path_factory.mktemp("bombs")]
    # A backtrace needs memory, and Rust would wait for it for ever.
    variables = os.environ | {"RUST_BACKTRACE": "0", "MALLOC_ARENA_MAX": "1"}
    return subprocess.run(
        command, cwd=ROOT / "tests", env=variables, capture_output=True, text=True, timeout=600
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", BOMBS)
@pytest.mark.integration
def test_a_bomb_is_refused(run, name):
    said = dict(map(json.loads, run.stdout.splitlines()))

    assert name in said, f"It ended with {run.returncode} here or earlier. {run.stderr[-2000:]}"
    assert BOMBS[name][0] in said[name]
