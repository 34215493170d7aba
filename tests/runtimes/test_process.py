"""The process runtime, which runs capabilities without containers."""

from pathlib import Path

import pytest

from support import eventually
from support.capabilities import SHARED, write_probe


@pytest.fixture
def folder(tmp_path):
    return write_probe(tmp_path / "capabilities", "probe", sharing=SHARED, bridge={"storage": True})


def test_the_process_runtime_says_that_it_isolates_nothing(start_sidecar, folder):
    api = start_sidecar("process", folder)
    runtime = api.catalog()["runtime"]

    assert (runtime["name"], runtime["isolated"]) == ("process", False)
    assert "isolates nothing" in runtime["warning"]
    assert "WARNING The process runtime isolates nothing" in api.log.read_text()


def test_a_process_inherits_no_secret(start_sidecar, folder):
    api = start_sidecar("process", folder, CLOUD_KEY="hunter2")
    environment = api.result("probe/about")["environment"]

    assert environment["PORT"].isdigit()
    assert not {api.token, "hunter2"} & set(environment.values())


def test_processes_end_with_a_killed_sidecar(start_sidecar, folder):
    api = start_sidecar("process", folder)
    command_line = Path(f"/proc/{api.result('probe/about')['pid']}/cmdline")
    api.crash()

    def is_gone():
        try:
            return not command_line.read_bytes()
        except OSError:
            return True

    assert eventually(is_gone)
