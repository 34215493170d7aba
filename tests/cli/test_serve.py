"""`selu-bridge serve` says why it cannot start."""

import os

import pytest

from support.capabilities import SHARED, write_probe


@pytest.fixture
def folder(tmp_path):
    return write_probe(tmp_path / "capabilities", "probe", sharing=SHARED, bridge={"storage": True})


def test_without_an_engine_serve_stops_instead_of_falling_back(cli, folder, tmp_path):
    environment = os.environ | {"DOCKER_HOST": f"unix://{tmp_path}/absent"}
    done = cli("serve", "--capabilities", folder, "--state", tmp_path, "--port", 0, env=environment)

    assert done.returncode == 1
    assert "Docker engine does not answer" in done.stderr


@pytest.mark.slow
def test_a_state_folder_or_port_in_use_is_named(start_sidecar, cli, folder, tmp_path):
    api = start_sidecar("process", folder)
    serve = ("serve", "--runtime=process", "--capabilities", folder)

    assert "Another sidecar is using" in cli(*serve, "--state", api.state.folder).stderr
    assert "Cannot listen" in cli(*serve, "--state", tmp_path / "s", "--port", api.port).stderr


def test_a_bad_limit_is_named(cli_main, folder):
    done = cli_main("check", folder, env={"SELU_BRIDGE_MAX_TOOLS": "many"})

    assert "SELU_BRIDGE_MAX_TOOLS is 'many'" in done.stderr


def test_a_bad_certificate_is_named(cli, tmp_path):
    done = cli(
        "serve", "--runtime=process", "--port=0", "--state", tmp_path, "--tls-cert", __file__
    )

    assert (done.returncode, "for TLS" in done.stderr) == (1, True)
