"""The checks of `selu-bridge doctor`."""

import json
from ipaddress import IPv4Network

import pytest

from selu_bridge.doctor.checks import check_engine
from selu_bridge.doctor.isolation import judge
from support.capabilities import write_probe
from support.inputs.packages import serving


def test_the_doctor_names_what_an_engine_does_not_enforce():
    seen = {
        "uid": 1000,
        "capabilities": 0,
        "no_new_privileges": True,
        "seccomp": False,
        "read_only": True,
    }
    seen |= {
        "memory": "max",
        "processes": "64",
        "cpu": "100000",
        "internal": True,
        "proxy": True,
        "host": True,
    }
    troubles = [finding for finding in judge(seen, in_container=False) if finding.grade != "ok"]

    assert [finding.grade for finding in troubles] == ["fault", "fault", "warning"]
    assert troubles[1].text.endswith("no effect: memory")
    assert all(finding.remedy for finding in troubles)


@pytest.mark.docker
def test_the_doctor_names_a_missing_engine_sidecar_or_image(
    start_sidecar, cli, tmp_path, monkeypatch
):
    api = start_sidecar("docker", write_probe(tmp_path, "bare", image="selu-test-absent:1"))
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent")
    without_image, without_sidecar = (
        cli("doctor", "--state", state) for state in (api.state.folder, tmp_path / "none")
    )

    assert without_image.returncode == 1
    assert "✗ The Docker engine does not answer" in without_image.stdout
    assert (
        "✗ bare cannot run\n    bare has no image. Run `selu-bridge build`" in without_image.stdout
    )
    assert "Start it with selu-bridge serve" in without_sidecar.stdout


@pytest.mark.integration
def test_the_doctor_tells_a_rootless_user_which_socket_compose_needs(monkeypatch):
    info = json.dumps({"SecurityOptions": ["name=seccomp", "name=rootless"]}).encode()
    routes = {"/version": (200, {}, b'{"ApiVersion": "1.44"}'), "/v1.44/info": (200, {}, info)}
    monkeypatch.setenv("XDG_RUNTIME_DIR", "/run/user/1000")
    with serving(routes) as (host, _):
        monkeypatch.setenv("DOCKER_HOST", f"tcp://{host}")
        [finding] = check_engine(IPv4Network("10.0.0.0/16"))

    assert finding.grade == "fault"
    assert "DOCKER_SOCKET=/run/user/1000/docker.sock" in finding.text
