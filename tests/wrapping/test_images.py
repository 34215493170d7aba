"""`wrap` and `install` for a server that comes as an image."""

import io
import json

import pytest
import yaml

from support import eventually
from support.capabilities import PROBE, build

pytestmark = pytest.mark.docker
IMAGE = "selu-test-mcp:1"


@pytest.fixture(autouse=True)
def image(docker):
    recipe = f'FROM {build(PROBE)}\nENTRYPOINT ["python", "over_mcp.py"]\nCMD ["--usual"]'
    list(docker.build(fileobj=io.BytesIO(recipe.encode()), tag=IMAGE, rm=True))


@pytest.mark.slow
def test_a_snippet_becomes_a_folder_without_its_secret(wrap, cli_main, tmp_path):
    words = ["run", "-i", "-v", "/:/host", "-e", "PROBE_KEY", "-e", "PROBE_MODE=calm", IMAGE]
    entry = {"command": "docker", "args": words, "env": {"PROBE_KEY": "hunter2"}}
    done = wrap(json.dumps({"mcpServers": {"My Probe": entry}}))
    folder = tmp_path / "my-probe"
    manifest = yaml.safe_load((folder / "manifest.yaml").read_text())

    assert "Tools: 17, of which 1 only read" in done.stdout
    assert "were left out: -v" in done.stderr
    assert "No value of PROBE_KEY was stored" in done.stderr
    assert not any("hunter2" in file.read_text() for file in folder.iterdir())
    assert manifest["credentials"] == [{"name": "PROBE_KEY", "scope": "system", "required": True}]
    assert manifest["network"] == {"mode": "allowlist", "hosts": []}
    assert (manifest["bridge"]["entrypoint"], manifest["bridge"]["args"]) == (
        ["python", "over_mcp.py"],
        ["--usual"],
    )
    assert (folder / "prompt.md").read_text() == "Probe.\n"

    checked = cli_main("check", "--run", folder)
    assert "It lists the manifest's tools" in checked.stdout
    about = json.loads(cli_main("call", folder, "about", "--config", "PROBE_KEY=a key").stdout)
    assert about["config"] == {"PROBE_KEY": "yek a", "PROBE_MODE": "mlac"}
    assert "exists already" in wrap(IMAGE, "--id", "my-probe").stderr


@pytest.mark.slow
def test_a_password_that_is_also_a_tools_name_is_hidden_only_in_its_text(wrap, cli_main, tmp_path):
    wrap(IMAGE, "--id", "probe", "--env", "PROBE_KEY=count")
    folder = tmp_path / "probe"
    tools = yaml.safe_load((folder / "manifest.yaml").read_text())["tools"]

    assert {tool["name"]: tool["description"] for tool in tools}["count"] == "The tool [hidden]."
    assert json.loads(cli_main("call", folder, "count", "--config", "PROBE_KEY=k").stdout)["count"]


def test_a_server_that_will_not_start_gives_its_last_lines_and_a_remedy(wrap, tmp_path, docker):
    source = f"docker run -e SHOP_TOKEN {IMAGE}"
    done = wrap(source, "--id", "dying", "--env", "PROBE_KEY=hunter2", "--", "--die")

    assert done.returncode == 1
    assert "exited with status 1 while starting" in done.stderr
    assert "No luck with [hidden]" in done.stderr
    assert "usage: give me a key" in done.stderr
    assert "It got only a placeholder for SHOP_TOKEN." in done.stderr
    assert "--env NAME=VALUE" in done.stderr
    assert list(tmp_path.iterdir()) == []
    assert docker.containers(all=True, filters={"label": "selu-bridge.capability=dying"}) == []


@pytest.mark.slow
def test_install_wraps_and_a_running_sidecar_serves_it_and_its_update(start_sidecar, cli_main):
    api = start_sidecar("docker")
    state = ("--state", api.state.folder)
    arguments = lambda: [word[::-1] for word in api.result("tiny/arguments")]

    assert cli_main("install", IMAGE, "--id", "tiny", *state, "--", "--first").returncode == 0
    assert arguments() == ["--first"]
    assert f"from docker://{IMAGE}" in cli_main("list", *state).stdout

    assert cli_main("update", "tiny", IMAGE, *state, "--", "--second").returncode == 0
    assert arguments() == ["--second"]
    assert cli_main("remove", "tiny", "--delete-data", *state).returncode == 0
    eventually(lambda: not api.containers())
