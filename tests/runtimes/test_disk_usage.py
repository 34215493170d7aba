"""Measuring the size of a volume."""

import os

import pytest

from selu_bridge.runtimes import disk_usage
from selu_bridge.runtimes.docker.volumes import measure_in_container
from support.capabilities import ENVIRONMENT, write_probe


def test_a_measure_counts_empty_files_and_follows_no_link(tmp_path):
    (tmp_path / "outside").write_bytes(os.urandom(2**20))
    (tmp_path / "volume").mkdir()
    (tmp_path / "volume/link").symlink_to(tmp_path)
    (tmp_path / "volume/empty").touch()

    assert disk_usage.measure(str(tmp_path / "volume")) == 2 * 4096
    assert disk_usage.measure(str(tmp_path / "absent")) == 0


@pytest.mark.docker
@pytest.mark.slow
def test_a_sidecar_that_is_not_root_measures_in_a_container(start_sidecar, tmp_path, docker):
    api = start_sidecar("docker", write_probe(tmp_path, "desk", **ENVIRONMENT))
    api.result("desk/fill", {"megabytes": 2})
    [volume] = docker.volumes({"label": f"selu-bridge.sidecar={api.state.sidecar_id()}"})["Volumes"]

    assert 2 * 2**20 <= measure_in_container(docker, volume["Name"], {}) < 3 * 2**20
